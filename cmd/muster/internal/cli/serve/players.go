package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/jonboulle/clockwork"

	"github.com/muster/muster/bus/modes"
	"github.com/muster/muster/gateway"
	"github.com/muster/muster/gateway/demo"
	"github.com/muster/muster/gateway/limit"
	"github.com/muster/muster/gateway/socket"
	"github.com/muster/muster/gateway/token"
	"github.com/muster/muster/internal/protocol"
)

// providerFlags describe the studio's own identity provider.
type providerFlags struct {
	JWKS      string   `group:"Players" name:"player-jwks" placeholder:"URL" help:"The keys of your own identity provider, whose tokens then let players in."`
	Issuer    string   `group:"Players" name:"player-issuer" placeholder:"ISS" help:"The iss that those tokens must have."`
	Audiences []string `group:"Players" name:"player-audience" sep:"none" placeholder:"AUD" help:"An aud that those tokens may have. Repeatable."`
	Required  []string `group:"Players" name:"player-require" sep:"none" placeholder:"CLAIM=VALUE" help:"A claim that those tokens must have. Repeatable."`
	NameClaim string   `group:"Players" name:"player-name-claim" placeholder:"CLAIM" help:"The claim of those tokens that is the player's name. Without it, players name themselves."`
	Claims    []string `group:"Players" name:"player-claim" placeholder:"CLAIM" help:"A claim of those tokens that a lobby's rules may read. Repeatable."`
}

func (f *providerFlags) provider() token.Provider { return token.Provider(*f) }

// playerFlags is the feature that serves sockets, and lets players in if it has a secret or a JWKS.
type playerFlags struct {
	Secret     []string `group:"Players" name:"player-secret" sep:"none" placeholder:"SECRET" help:"Signs and checks players' tokens (HS256, at least 32 bytes). Repeatable: the first signs."`
	SecretFile string   `group:"Players" name:"player-secret-file" placeholder:"FILE" help:"Such secrets, one a line. It is read again when it changes."`
	providerFlags
	Guests  bool     `group:"Players" help:"Give anyone a player's token, with no account, at POST /v1/guests."`
	Modes   string   `group:"Players" placeholder:"FILE" help:"A YAML file of the kinds of lobby that players and servers create. It is read again when it changes."`
	Public  string   `group:"Players" placeholder:"HOST:PORT" help:"A listener with only the players' routes. It takes no role's token."`
	Origins []string `group:"Players" name:"allow-origin" placeholder:"ORIGIN" help:"A web origin whose pages may open a socket or ask for a guest. Repeatable."`
	Proxies []string `group:"Players" name:"trusted-proxy" placeholder:"CIDR" help:"An address or a network whose X-Forwarded-For is believed. Repeatable."`
	limitFlags

	// check reads these from the flags.
	origins gateway.Origins
	proxies limit.Proxies
	modes   *modes.Current
}

func (f *playerFlags) check(c *Command) error {
	secrets, err := f.readSecrets()
	switch {
	case err != nil:
		return err
	case f.Guests && len(secrets) == 0 && !c.Demo.On:
		return errors.New("--guests needs --player-secret, to sign the guests' tokens")
	}
	if f.origins, err = gateway.ParseOrigins(f.Origins); err != nil {
		return fmt.Errorf("--allow-origin: %w", err)
	}
	if f.proxies, err = limit.ParseProxies(f.Proxies); err != nil {
		return fmt.Errorf("--trusted-proxy: %w", err)
	}
	all, err := f.readModes(c)
	f.modes = modes.NewCurrent(all)
	return cmp.Or(f.limitFlags.check(), f.provider().Check(), err)
}

func (f *playerFlags) readSecrets() ([]string, error) {
	all, err := secrets("player secret", f.Secret, f.SecretFile)
	return all, cmp.Or(err, token.CheckSecrets(all))
}

// readModes returns the modes of the file, beside those of the demo if it is on.
func (f *playerFlags) readModes(c *Command) (all modes.Modes, err error) {
	all = modes.Modes{}
	if c.Demo.On {
		all, err = modes.Parse(demo.Modes)
	}
	if f.Modes == "" || err != nil {
		return all, err
	}
	own, err := modes.ReadFile(f.Modes, c.Encoding)
	if err != nil {
		return nil, fmt.Errorf("--modes: %w", err)
	}
	maps.Copy(all, own)
	return all, nil
}

// start serves sockets even where no player may sign in: servers use them too, and any process may have to drop the
// players of one that has gone.
func (f *playerFlags) start(ctx context.Context, n *node) (err error) {
	clock, backend := clockwork.NewRealClock(), &n.backend
	if backend.Tokens, err = f.newAuthority(ctx, n, clock); err != nil {
		return err
	}
	if backend.Tokens == nil && n.public != nil {
		n.log.Warn().Msg("no player can sign in: set --player-secret or --player-jwks")
	}
	if f.Modes != "" {
		n.onReload(func() error {
			fresh, err := f.readModes(n.flags)
			if err == nil {
				f.modes.Set(fresh)
			}
			return err
		}, f.Modes)
	}
	limits := limit.NewPlayers(f.options(n.service.StoreLimit()), clock)
	if f.Guests || n.flags.Demo.On {
		backend.Guests = limits
	}
	backend.Sockets, err = socket.Start(socket.Config{
		Client: backend.Client, Namespace: protocol.Namespace(n.flags.Namespace), Bus: n.service,
		Tokens: backend.Tokens, Limits: limits, Clock: clock, Log: n.log,
	})
	if err != nil {
		return err
	}
	n.onStop(backend.Sockets.Stop)
	return n.service.Register(backend.Sockets.Collectors()...)
}

// newAuthority returns nil if no player may sign in. The store's own key signs what no secret was given for: the
// demo's tokens, and the tickets of a provider's players.
func (f *playerFlags) newAuthority(ctx context.Context, n *node, clock clockwork.Clock) (*token.Authority, error) {
	given, err := f.readSecrets()
	if err != nil || len(given) == 0 && f.JWKS == "" && !n.flags.Demo.On {
		return nil, err
	}
	cfg := token.Config{Secrets: given, Provider: f.provider(), RevokedAt: n.service.RevokedAt, Clock: clock, Log: n.log}
	if len(given) == 0 {
		key, err := n.service.PlayerKey(ctx)
		if err != nil {
			return nil, err
		}
		cfg.TicketSecret = string(key)
		if n.flags.Demo.On {
			cfg.Secrets = []string{string(key)}
		}
	}
	authority, err := token.New(ctx, cfg)
	if err == nil && f.SecretFile != "" {
		n.onReload(func() error {
			fresh, err := f.readSecrets()
			if err == nil {
				authority.SetSecrets(fresh)
			}
			return err
		}, f.SecretFile)
	}
	return authority, err
}
