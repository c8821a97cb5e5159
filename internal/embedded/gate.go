package embedded

import (
	"fmt"
	"math"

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
	key := g.opts.Tokens.Find(given.Token)
	if byPassword := g.opts.Tokens.Find(given.Password); key == nil && byPassword != nil && given.Username == string(byPassword.Role) {
		key = byPassword
	}
	if key == nil {
		return false
	}
	allowed := key.Role.Permissions(g.opts.Namespace, g.opts.InboxPrefixes...)
	client.RegisterUser(&server.User{
		Username: key.Name,
		Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: allowed.Publish},
			Subscribe: &server.SubjectPermission{Allow: allowed.Subscribe},
		},
	})
	// Had the key been revoked since it was found, Disconnect might have missed this client.
	return key.Revoked.Err() == nil
}

// Disconnect closes the connections of the clients that signed in with a key.
func (s *Server) Disconnect(key *access.Key) error {
	clients, err := s.engine.Connz(&server.ConnzOptions{Username: true, User: key.Name, Limit: math.MaxInt32})
	if err != nil {
		return fmt.Errorf("listing the clients of a revoked token: %w", err)
	}
	for _, client := range clients.Conns {
		_ = s.engine.DisconnectClientByID(client.Cid) // It fails only for a client that has gone.
	}
	return nil
}
