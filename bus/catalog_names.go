package bus

import (
	"context"
	"maps"
	"slices"

	"github.com/muster/muster/internal/wire"
)

func (s *Service) catalogNames(ctx context.Context, _ struct{}) (names wire.CatalogNamesReply, err error) {
	versions, err := s.catalogs.Newest(ctx)
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		names.Catalogs = append(names.Catalogs, wire.CatalogName{Name: name, Version: versions[name]})
	}
	return names, err
}
