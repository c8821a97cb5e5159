package embedded

import (
	"github.com/nats-io/nats-server/v2/server"

	"github.com/muster/muster/internal/access"
)

// gate admits clients once tokens are set. The engine's own settings allow one
// token or many users, but not a token for each role.
type gate struct {
	opts   Options
	secret string
}

// Check admits the service, or a client that gives a role's token either as a
// NATS token or as the password of the user named after that role.
func (g gate) Check(client server.ClientAuthentication) bool {
	given := client.GetOpts()
	if given.Username == access.ServiceUser && access.SameSecret(g.secret, given.Password) {
		client.RegisterUser(&server.User{Username: access.ServiceUser})
		return true
	}
	role, ok := g.opts.Tokens.Role(given.Token)
	if !ok {
		role, ok = g.opts.Tokens.Role(given.Password)
		ok = ok && given.Username == string(role)
	}
	if !ok {
		return false
	}
	allowed := role.Permissions(g.opts.Namespace, g.opts.InboxPrefixes...)
	client.RegisterUser(&server.User{
		Username: string(role),
		Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: allowed.Publish},
			Subscribe: &server.SubjectPermission{Allow: allowed.Subscribe},
		},
	})
	return true
}
