package catalog

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/muster/muster/domain/catalog/internal/source"
	"github.com/muster/muster/internal/textfile"
)

var limits = source.Limits{Bytes: MaxBytes, Values: MaxValues, Depth: MaxDepth, Rows: MaxEntries}

// Parse reads a catalog's JSON document, as it is sent in catalog.load or stored. The strings are
// warnings about what it ignored, and come with a refusal too: invalid_catalog, which lists every
// fault, or too_large.
func Parse(data []byte) (*Catalog, []string, error) {
	if err := checkSize(data); err != nil {
		return nil, nil, err
	}
	return load(data, readJSON)
}

// ParseFile is [Parse] for a file as a designer keeps it: YAML, JSON or CSV, in any common encoding.
// The extension of name chooses the format; failing that, the content does.
func ParseFile(name string, data []byte) (*Catalog, []string, error) {
	if err := checkSize(data); err != nil {
		return nil, nil, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, nil, refuse(invalidCatalog, "this is a workbook or an archive, not text: save it as CSV or unpack it")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, nil, refuse(invalidCatalog, "%v", err)
	}
	return load(text, formatOf(name, text))
}

func checkSize(data []byte) error {
	if len(data) > MaxBytes {
		return refuse(tooLarge, "the catalog is larger than the limit of %d MiB", MaxBytes>>20)
	}
	return nil
}

type format func([]byte, source.Limits, *source.Report) (source.Node, error)

// yamlStart matches a line that a YAML catalog has near its top, and a table has not.
var yamlStart = regexp.MustCompile(`(?im)^ *(?:["']?(?:characters|items)["']? *: *(?:$|[\[&#])|- +\{?\w+: )`)

func formatOf(name string, text []byte) format {
	const sample = 64 << 10
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		return readJSON
	case ".csv", ".tsv", ".tab":
		return source.Table
	case ".yaml", ".yml":
		return readYAML
	}
	head := bytes.TrimSpace(text[:min(len(text), sample)])
	if !yamlStart.Match(head) && !bytes.HasPrefix(head, []byte("{")) && !bytes.HasPrefix(head, []byte("[")) && source.IsTable(head) {
		return source.Table
	}
	return readYAML
}

func readJSON(text []byte, limits source.Limits, _ *source.Report) (source.Node, error) {
	return source.JSON(text, limits)
}

// readYAML tries JSON first, because the YAML parser refuses some of it, such as \ud83d\ude00.
func readYAML(text []byte, limits source.Limits, _ *source.Report) (source.Node, error) {
	root, err := source.JSON(text, limits)
	if err == nil || errors.As(err, new(source.LimitError)) {
		return root, err
	}
	return source.YAML(text, limits)
}

func load(text []byte, read format) (*Catalog, []string, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil, refuse(invalidCatalog, "the catalog is empty")
	}
	var report source.Report
	root, err := read(text, limits, &report)
	switch {
	case errors.As(err, new(source.LimitError)):
		return nil, nil, refuse(tooLarge, "%v", err)
	case err != nil:
		return nil, nil, refuse(invalidCatalog, "%v", err)
	}
	entries, err := reader{&report}.document(root)
	if err != nil {
		return nil, nil, err
	}
	crossCheck(entries, &report)
	if err := refusal(&report); err != nil {
		return nil, report.Warnings(), err
	}
	catalog, err := build(entries)
	return catalog, report.Warnings(), err
}

func refusal(report *source.Report) error {
	switch faults, total := report.Faults(); total {
	case 0:
		return nil
	case 1:
		return refuse(invalidCatalog, "%s", faults[0])
	default:
		return refuse(invalidCatalog, "the catalog has %d faults:\n%s", total, strings.Join(faults, "\n"))
	}
}
