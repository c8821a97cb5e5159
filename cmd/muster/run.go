package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/replay"
)

type scenarioCommands struct {
	Scenarios runCommand `cmd:"" name:"run" help:"Play scenario files: in memory on a virtual clock, or with --server for real."`
}

type runCommand struct {
	Paths    []string `arg:"" name:"scenario" help:"YAML files, or folders of them."`
	Parallel int      `default:"32" help:"How many scenarios run at once."`
	clientFlags
}

// Run plays every scenario, whatever becomes of the others.
func (c *runCommand) Run(ctx context.Context, term *terminal) error {
	if c.Parallel < 1 {
		return usagef("--parallel must be at least 1")
	}
	var service *client.Client
	if c.serverGiven() {
		var err error
		if service, err = c.connect(ctx); err != nil {
			return err
		}
		defer service.Conn().Close()
	}
	var results []*scenarioResult
	for _, path := range c.Paths {
		results = append(results, scenariosAt(path)...)
	}

	var players errgroup.Group
	players.SetLimit(c.Parallel + 1)
	players.Go(func() error {
		for _, result := range results {
			players.Go(func() error {
				c.play(ctx, service, result)
				close(result.done)
				return nil
			})
		}
		return nil
	})
	err := reportScenarios(term.out, results, c.JSON)
	return errors.Join(err, players.Wait())
}

func (c *runCommand) play(ctx context.Context, service *client.Client, result *scenarioResult) {
	var err error
	switch s := result.scenario; {
	case s == nil:
		return
	case service == nil:
		err = s.Run(ctx, replay.NewMemoryTarget("scenario"))
	case s.VirtualClock:
		result.Status = scenarioSkipped
		return
	default:
		target := newServerTarget(service, c.Namespace, c.Timeout)
		err = target.play(ctx, s)
		result.Lobby, result.usedDefault = target.lobby, target.usedDefault
	}
	if result.Status = scenarioPassed; err != nil {
		result.Status, result.Error = scenarioFailed, &replay.ScenarioError{File: result.File, Line: result.Line, Message: err.Error()}
		errors.As(err, &result.Error)
	}
}

// scenariosAt reads a file, or the YAML files in and under a folder. A fault becomes a result that has failed.
func scenariosAt(path string) []*scenarioResult {
	files, err := scenarioFiles(path)
	if err != nil {
		return []*scenarioResult{faultyScenario(&replay.ScenarioError{File: path, Message: err.Error()})}
	}
	var results []*scenarioResult
	for _, file := range files {
		scenarios, faults := replay.ReadScenarios(file, readScenarioFile)
		for _, fault := range faults {
			results = append(results, faultyScenario(fault))
		}
		for _, s := range scenarios {
			results = append(results, &scenarioResult{Name: s.Name, File: s.File, Line: s.Line, scenario: s, done: make(chan struct{})})
		}
	}
	return results
}

func faultyScenario(fault *replay.ScenarioError) *scenarioResult {
	return &scenarioResult{File: fault.File, Line: fault.Line, Status: scenarioFailed, Error: fault, done: make(chan struct{})}
}

func scenarioFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file or folder")
	} else if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := strings.ToLower(filepath.Ext(name)); {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() && (ext == ".yaml" || ext == ".yml"):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errors.New("the folder has no .yaml or .yml file")
	}
	return files, err
}

// readScenarioFile reads a scenario or a catalog, and stops just past the size at which their readers refuse.
func readScenarioFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return io.ReadAll(io.LimitReader(file, catalog.MaxBytes+1))
}
