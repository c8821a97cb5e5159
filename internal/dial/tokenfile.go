package dial

import (
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/internal/access"
)

// signInFromFile returns an option that reads the token from a file at each connect. It takes a user without a
// password out of each of urls, because nats.go would send that user as a token and never ask for another.
func signInFromFile(file string, urls []string) (nats.Option, error) {
	if _, err := access.LoadSecrets("token", file); err != nil {
		return nil, err
	}
	read := func() string {
		tokens, err := access.LoadSecrets("token", file)
		if err != nil {
			return "" // The server refuses this attempt, and the next one reads the file again.
		}
		return tokens[0]
	}
	user := ""
	for i, entry := range urls {
		if u, _ := parseURL(entry); namesOnlyAUser(u) {
			user, u.User = u.User.Username(), nil
			urls[i] = u.String()
		}
	}
	if user == "" {
		return nats.TokenHandler(read), nil
	}
	return nats.UserInfoHandler(func() (string, string) { return user, read() }), nil
}
