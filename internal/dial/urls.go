package dial

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/muster/muster/internal/access"
)

var (
	schemes      = []string{"nats", "tls", "ws", "wss"}
	schemePrefix = regexp.MustCompile(`(?i)(?:^|,)\s*(?:nats|tls|wss?|https?)://`)
)

// Redact returns a URL, or a list of them with commas between, without tokens,
// users and passwords. It errs towards leaving out too much, so that it is safe
// on a URL that does not parse.
func Redact(urls string) string {
	var safe strings.Builder
	start := 0
	for _, scheme := range schemePrefix.FindAllStringIndex(urls, -1) {
		safe.WriteString(afterCredentials(urls[start:scheme[0]]))
		safe.WriteString(urls[scheme[0]:scheme[1]])
		start = scheme[1]
	}
	return safe.String() + afterCredentials(urls[start:])
}

func afterCredentials(s string) string { return s[strings.LastIndex(s, "@")+1:] }

// parseURLs checks a list of servers. Its errors quote none of the list,
// because where a malformed URL's secret ends cannot be known.
func parseURLs(list, token string) ([]string, error) {
	var urls []string
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		// "nats://se,cret@host" must not be read as two servers, the first named "se".
		commaInSecret := len(urls) > 0 && !strings.Contains(urls[len(urls)-1], "@") &&
			strings.Contains(entry, "@") && !strings.Contains(entry, "://")
		u, ok := parseURL(entry)
		if !ok || commaInSecret {
			return nil, fmt.Errorf("server URL %d is not valid: give nats://HOST:PORT or tls://HOST:PORT, "+
				"and percent-encode any of , / ? # %% in a token or password", len(urls)+1)
		}
		if token != "" && namesOnlyAUser(u) {
			u.User = url.UserPassword(u.User.Username(), token)
		}
		// url.URL leaves a comma unescaped, and nats.Connect splits at commas.
		urls = append(urls, strings.ReplaceAll(u.String(), ",", "%2C"))
	}
	if len(urls) == 0 {
		return nil, errors.New("no server URL is given")
	}
	return urls, nil
}

func parseURL(entry string) (*url.URL, bool) {
	if !strings.Contains(entry, "://") {
		entry = "nats://" + entry
	}
	u, err := url.Parse(entry)
	if err != nil {
		return nil, false
	}
	strayAt := strings.Contains(u.Path+u.RawQuery+u.Fragment, "@")
	return u, u.Hostname() != "" && slices.Contains(schemes, u.Scheme) && !strayAt
}

func namesOnlyAUser(u *url.URL) bool {
	if _, hasPassword := u.User.Password(); hasPassword {
		return false
	}
	name := u.User.Username()
	return name == access.ServiceUser || slices.Contains(access.Roles(), access.Role(name))
}
