package token_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/gateway/token"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/embedded"
	"github.com/muster/muster/internal/protocol"
)

var first, second = strings.Repeat("a", 32), strings.Repeat("b", 32)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start returns an authority in front of a real service, and that service's client.
func start(t *testing.T, cfg token.Config) (*token.Authority, *client.Client) {
	t.Helper()
	server, err := embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	check(t, err)
	t.Cleanup(server.Shutdown)
	connect := func(options ...nats.Option) *nats.Conn {
		conn, err := server.Connect(options...)
		check(t, err)
		t.Cleanup(conn.Close)
		return conn
	}
	service, err := bus.Start(t.Context(), connect(nats.CustomInboxPrefix(access.ServiceInbox("muster"))), bus.Config{Embedded: true})
	check(t, err)
	t.Cleanup(func() { check(t, service.Stop(context.Background())) })
	cfg.RevokedAt = service.RevokedAt
	lobbies, err := client.New(connect(), client.Options{})
	check(t, err)
	cfg.Clock = clockwork.NewRealClock()
	authority, err := token.New(t.Context(), cfg)
	check(t, err)
	return authority, lobbies
}

// sign returns ana's token for an hour, with some claims changed. A nil claim is left out.
func sign(t *testing.T, method jwt.SigningMethod, key any, kid string, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ana", "exp": time.Now().Add(time.Hour).Unix(), "iss": "studio", "aud": "game"}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	unsigned := jwt.NewWithClaims(method, claims)
	unsigned.Header["kid"] = kid
	signed, err := unsigned.SignedString(key)
	check(t, err)
	return signed
}

func expect(t *testing.T, a *token.Authority, want domain.Code, what, given string) token.Identity {
	t.Helper()
	id, err := a.Admit(t.Context(), given)
	if protocol.CodeOf(err) != want || want == "" && err != nil {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
	return id
}

func TestASecretAdmitsOnlyHS256WithASubjectAndAnExpiry(t *testing.T) {
	a, _ := start(t, token.Config{Secrets: []string{first}})
	hs256 := func(changes jwt.MapClaims) string { return sign(t, jwt.SigningMethodHS256, []byte(first), "", changes) }
	if id := expect(t, a, "", "a good one", hs256(jwt.MapClaims{"sub": uint64(76561198000000001), "name": "Ana", "lobby": "eu-1"})); id.Player != "76561198000000001" || id.Name != "Ana" || id.Lobby != "eu-1" {
		t.Errorf("got %+v", id)
	}
	if id := expect(t, a, "", "an exp in milliseconds", hs256(jwt.MapClaims{"exp": time.Now().UnixMilli()})); id.ExpiresAt.Year() != 9999 {
		t.Errorf("it expires at %s", id.ExpiresAt)
	}
	expect(t, a, "token_expired", "an old one", hs256(jwt.MapClaims{"exp": 1}))
	for what, given := range map[string]string{
		"no exp":            hs256(jwt.MapClaims{"exp": nil}),
		"no sub":            hs256(jwt.MapClaims{"sub": nil}),
		"a sub with a tab":  hs256(jwt.MapClaims{"sub": "a\tb"}),
		"not yet valid":     hs256(jwt.MapClaims{"nbf": time.Now().Add(2 * time.Minute).Unix()}),
		"HS512":             sign(t, jwt.SigningMethodHS512, []byte(first), "", nil),
		"no signature":      sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil),
		"another's":         sign(t, jwt.SigningMethodHS256, []byte(second), "", nil),
		"another's old one": sign(t, jwt.SigningMethodHS256, []byte(second), "", jwt.MapClaims{"exp": 1}),
	} {
		expect(t, a, "unauthorized", what, given)
	}
	expect(t, nil, "unauthorized", "with no authority", hs256(nil))
}

func TestTheFirstSecretSignsAndEachVerifies(t *testing.T) {
	a, _ := start(t, token.Config{Secrets: []string{first}})
	old, err := a.Issue([]byte(`{"player":"ana"}`))
	check(t, err)
	if left := time.Until(old.ExpiresAt); left < 59*time.Minute || left > 61*time.Minute {
		t.Errorf("it lasts %s", left)
	}
	a.SetSecrets([]string{second, first})
	fresh, err := a.Issue([]byte(`{"player":"ana"}`))
	check(t, err)
	expect(t, a, "", "the old one, during the rotation", old.Token)
	a.SetSecrets([]string{second})
	expect(t, a, "unauthorized", "the old one, after it", old.Token)
	expect(t, a, "", "the new one", fresh.Token)
}

func TestARevocationRefusesEarlierTokensAndThoseThatHaveNoDate(t *testing.T) {
	a, lobbies := start(t, token.Config{Secrets: []string{first}})
	before, err := a.Issue([]byte(`{"player":"ana"}`))
	check(t, err)
	_, err = lobbies.CallJSON(t.Context(), "tokens.revoke", []byte(`{"player":"ana"}`))
	check(t, err)
	after, err := a.Issue([]byte(`{"player":"ana"}`))
	check(t, err)
	expect(t, a, "unauthorized", "an earlier one", before.Token)
	expect(t, a, "unauthorized", "one with no iat", sign(t, jwt.SigningMethodHS256, []byte(first), "", nil))
	expect(t, a, "", "a later one", after.Token)
	expect(t, a, "", "another player's", sign(t, jwt.SigningMethodHS256, []byte(first), "", jwt.MapClaims{"sub": "bo"}))
}

func TestAProvidersKeysRotateAndOutlastItsOutage(t *testing.T) {
	var served atomic.Pointer[string]
	var fetches atomic.Int32
	publish := func(kid string) (ed25519.PublicKey, ed25519.PrivateKey) {
		public, private, err := ed25519.GenerateKey(nil)
		check(t, err)
		served.Store(new(fmt.Sprintf(`{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}]}`, kid, base64.RawURLEncoding.EncodeToString(public))))
		return public, private
	}
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if fetches.Add(1); *served.Load() == "" {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, *served.Load())
	}))
	defer provider.Close()
	public, one := publish("one")
	a, _ := start(t, token.Config{Provider: token.Provider{JWKS: provider.URL, Issuer: "studio", Audiences: []string{"game"}}, TicketSecret: first})
	signed := func(key ed25519.PrivateKey, kid string, changes jwt.MapClaims) string {
		return sign(t, jwt.SigningMethodEdDSA, key, kid, changes)
	}
	expect(t, a, "", "a good one", signed(one, "one", nil))
	for _, changes := range []jwt.MapClaims{{"iss": "other"}, {"iss": nil}, {"aud": "other"}, {"aud": nil}, {"exp": nil}} {
		expect(t, a, "unauthorized", fmt.Sprint(changes), signed(one, "one", changes))
	}
	for what, key := range map[string][]byte{"the public key": public, "no key": {}, "the tickets' secret": []byte(first)} {
		expect(t, a, "unauthorized", "HS256 with "+what, sign(t, jwt.SigningMethodHS256, key, "one", nil))
	}

	_, two := publish("two")
	expect(t, a, "", "one of a new key", signed(two, "two", nil))
	expect(t, a, "unauthorized", "one of a withdrawn key", signed(one, "one", nil))
	served.Store(new(""))
	before := fetches.Load()
	expect(t, a, "overloaded", "one of an unknown key", signed(one, "three", nil))
	expect(t, a, "", "one of the last key, in an outage", signed(two, "two", nil))
	if fetches.Load() == before {
		t.Error("no fetch failed")
	}
}

func TestAProviderThatIsDownDoesNotStopTheStart(t *testing.T) {
	provider := httptest.NewServer(http.NotFoundHandler())
	defer provider.Close()
	a, _ := start(t, token.Config{Secrets: []string{first}, Provider: token.Provider{JWKS: provider.URL, Issuer: "studio", Audiences: []string{"game"}}})
	expect(t, a, "", "one of the secret", sign(t, jwt.SigningMethodHS256, []byte(first), "", nil))
}
