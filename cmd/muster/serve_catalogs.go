package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/muster/muster/cmd/muster/internal/demo"
	"github.com/muster/muster/domain"
)

// namedCatalog is a catalog that is loaded at the start.
type namedCatalog struct {
	name, file string
	catalogFile
}

// catalogFlags reads the values of --catalog. Commas part several, as MUSTER_CATALOG needs, but a file that
// exists is taken whole, whatever is in its name.
func catalogFlags(values []string) []namedCatalog {
	var files []namedCatalog
	for _, value := range values {
		name, file, named := strings.Cut(value, "=")
		if !named || isFile(value) {
			name, file = domain.Create{}.CatalogName(), value
		}
		if strings.Contains(value, ",") && !isFile(file) {
			files = append(files, catalogFlags(strings.Split(value, ","))...)
		} else if value != "" {
			files = append(files, namedCatalog{name: name, file: file})
		}
	}
	return files
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readCatalogs comes before anything is opened, so that a bad file stops the start at once.
func (c *serveCommand) readCatalogs(stdin io.Reader) ([]namedCatalog, error) {
	catalogs := catalogFlags(c.Catalog)
	for i := range catalogs {
		one := &catalogs[i]
		switch {
		case one.name == "" || one.file == "":
			return nil, usagef("--catalog takes FILE or NAME=FILE, not %q", one.name+"="+one.file)
		case c.Demo && one.name == demo.CatalogName:
			return nil, usagef("--demo loads a catalog named %s: give %s another name", one.name, one.file)
		case slices.ContainsFunc(catalogs[:i], func(other namedCatalog) bool { return other.name == one.name }):
			return nil, usagef("two catalogs would be loaded as %s: name each, as in --catalog NAME=%s", one.name, one.file)
		}
		var err error
		// The warnings go to the log, once the catalog is loaded.
		if one.catalogFile, err = openCatalog(&terminal{in: stdin, out: io.Discard, err: io.Discard}, one.file, false); err != nil {
			return nil, fmt.Errorf("cannot load a catalog: %w", err)
		}
	}
	if !c.Demo {
		return catalogs, nil
	}
	arena, err := demo.Catalog()
	return append(catalogs, namedCatalog{name: demo.CatalogName, catalogFile: catalogFile{Catalog: arena}}), err
}

func (n *node) loadCatalogs(ctx context.Context, catalogs []namedCatalog) error {
	for _, one := range catalogs {
		if err := n.service.LoadCatalog(ctx, one.name, one.Catalog); err != nil {
			return fmt.Errorf("loading the catalog %s: %w", one.name, err)
		}
		for _, warning := range one.warnings {
			n.log.Warn().Str("file", one.file).Str("detail", warning).Msg("part of a catalog is ignored")
		}
		n.log.Info().Str("catalog", one.name).Str("version", one.Version()).Msg("loaded a catalog")
	}
	return nil
}
