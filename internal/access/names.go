package access

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	namespaceShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	prefixShape    = regexp.MustCompile(`^[^\s\pC.*>$]+(\.[^\s\pC.*>]+)*\.?$`)
)

// ServiceInbox is the inbox prefix for the service's own requests. No role can
// subscribe to it, so JetStream's answers stay private.
func ServiceInbox(namespace string) string { return "_" + namespace + ".inbox" }

// CheckNames refuses a namespace or inbox prefix under which the subjects that
// clients may use would overlap those that they may not.
func CheckNames(namespace string, inboxPrefixes ...string) error {
	private := "_" + namespace
	switch {
	case !namespaceShape.MatchString(namespace):
		return fmt.Errorf("namespace %q must be 1 to 64 of A-Z a-z 0-9 _ - and begin with a letter or digit", namespace)
	case strings.HasPrefix(private, "_INBOX"), private == "_R_", private == "_GR_":
		return fmt.Errorf("namespace %q is reserved: NATS uses %s for replies", namespace, private)
	}
	for _, prefix := range inboxPrefixes {
		first, _, _ := strings.Cut(prefix, ".")
		switch {
		case !prefixShape.MatchString(prefix):
			return fmt.Errorf("inbox prefix %q must be a NATS subject with no wildcard, space or leading $", prefix)
		case first == namespace, first == private, first == AdminInbox,
			strings.HasPrefix(namespace, prefix), strings.HasPrefix(private, prefix):
			return fmt.Errorf("inbox prefix %q overlaps the service's own subjects", prefix)
		}
	}
	return nil
}
