package catalogs

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/muster/muster/bus/internal/store"
)

// Newest returns the newest version of each catalog, by its name.
func (s *Shelf) Newest(ctx context.Context) (map[string]string, error) {
	versions, prefix := map[string]string{}, headKey("")
	for after := store.Sequence(0); ; {
		key, version, at, err := s.kv.Next(ctx, prefix, after)
		if err != nil || key == "" {
			return versions, err
		}
		name, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(key, prefix))
		if err != nil {
			return nil, fmt.Errorf("reading the name in the key %s: %w", key, err)
		}
		versions[string(name)], after = string(version), at
	}
}
