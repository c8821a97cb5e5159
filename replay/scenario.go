package replay

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/replay/internal/script"
)

// Scenario is a story to play in a lobby of its own: commands, waits, and what must come of them.
// It may be run many times, also at once.
type Scenario struct {
	Name string
	File string
	Line int
	// VirtualClock marks a scenario whose times are too exact or too long for a real clock.
	VirtualClock bool

	catalog *catalog.Catalog
	steps   []script.Step
}

// Target is where a scenario creates its one lobby and plays. Requests and replies are the protocol's JSON.
// A refusal is a reply, and an error means that there was none.
type Target interface {
	LoadCatalog(ctx context.Context, name string, c *catalog.Catalog) error
	Send(ctx context.Context, command []byte) (reply []byte, err error)
	Get(ctx context.Context, view string, options []byte) (reply []byte, err error)
	// Wait lets time pass.
	Wait(ctx context.Context, d time.Duration) error
	// Published returns what the lobby has published since the last call. That includes all that belongs to the
	// records up to the given revision, which a reply has shown to exist.
	Published(ctx context.Context, revision uint64) (Published, error)
}

// Published is messages from a lobby's subjects, each kind in its order of arrival.
type Published struct {
	Records, Notifications, Analytics [][]byte
}

// ScenarioError is a fault in a scenario file, or a step that did not go as written.
type ScenarioError struct {
	File string `json:"file"`
	// Line is 0 for a fault of the whole file.
	Line int `json:"line"`
	// Message is the fault or, with Wanted and Got, the name of what differs.
	Message string `json:"message"`
	Wanted  string `json:"wanted,omitzero"`
	Got     string `json:"got,omitzero"`
}

func (e *ScenarioError) Error() string {
	where := e.File
	if e.Line > 0 {
		where += ":" + strconv.Itoa(e.Line)
	}
	if e.Wanted == "" {
		return where + ": " + e.Message
	}
	return fmt.Sprintf("%s: %s: wanted %s, got %s", where, e.Message, e.Wanted, e.Got)
}

// ReadScenarios reads a YAML file of scenarios, and the catalogs that they name, through read: [os.ReadFile], say.
// It returns the scenarios that are sound, and a fault for each of the others.
func ReadScenarios(file string, read func(path string) ([]byte, error)) ([]*Scenario, []*ScenarioError) {
	data, err := read(file)
	if err != nil {
		return nil, []*ScenarioError{{File: file, Message: err.Error()}}
	}
	scripts, errs := script.Parse(data)
	var scenarios []*Scenario
	catalogs := map[string]*catalog.Catalog{}
	for _, s := range scripts {
		c, err := catalogs[s.Catalog], error(nil)
		if s.Document != nil {
			c, _, err = catalog.Parse(s.Document)
		} else if s.Catalog != "" && c == nil {
			c, err = readScenarioCatalog(file, s.Catalog, read)
			catalogs[s.Catalog] = c
		}
		if err != nil {
			errs = append(errs, &script.Fault{Line: s.CatalogLine, Problem: "reading the catalog: " + err.Error()})
			continue
		}
		scenarios = append(scenarios, &Scenario{
			Name: s.Name, File: file, Line: s.Line, VirtualClock: s.VirtualClock, catalog: c, steps: s.Steps,
		})
	}
	var faults []*ScenarioError
	for _, err := range errs {
		fault := &ScenarioError{File: file, Message: err.Error()}
		if onLine, ok := errors.AsType[*script.Fault](err); ok {
			fault.Line = onLine.Line
		}
		faults = append(faults, fault)
	}
	return scenarios, faults
}

func readScenarioCatalog(file, path string, read func(string) ([]byte, error)) (*catalog.Catalog, error) {
	if !filepath.IsAbs(path) {
		path = filepath.ToSlash(filepath.Join(filepath.Dir(file), path))
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	c, _, err := catalog.ParseFile(path, data)
	return c, err
}
