package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/replay"
)

// historyFlags say which records replay and export read.
type historyFlags struct {
	connect.Flags
	History   string `arg:"" optional:"" name:"lobby|file" help:"A lobby of the service, an exported file, or - for standard input."`
	All       bool   `help:"Take every lobby of the store, or of the file."`
	Lobby     string `placeholder:"ID" help:"Take this lobby out of a file that holds several."`
	Anonymize bool   `aliases:"anonymise" help:"Replace players' ids, names and attributes, the same way throughout."`
}

// historySource is records being read, from a file or a service.
type historySource struct {
	name     string // of a file
	lobby    domain.LobbyID
	service  *serviceHistory // nil for a file
	raw      iter.Seq2[replay.Entry, error]
	aliases  *replay.Anonymizer
	progress *term.Progress
	close    func()

	lobbies, records, failed, agedOut int
}

// open prefers a file to a lobby of the same name, unless --lobby alone names it.
func (f *historyFlags) open(ctx context.Context, std *term.Streams, withCatalogs bool) (*historySource, error) {
	s := &historySource{lobby: domain.LobbyID(f.Lobby), progress: &term.Progress{}, close: func() {}}
	if f.Anonymize {
		s.aliases = &replay.Anonymizer{}
	}
	info, statErr := os.Stat(f.History)
	couldBeLobby := domain.LobbyID(f.History).Check() == nil
	switch {
	case f.All && f.Lobby != "":
		return nil, term.Usagef("choose one of --all and --lobby")
	case f.History == "" && !f.All && f.Lobby == "":
		return nil, term.Usagef("name a lobby or an exported file, or give --all for the whole store")
	case f.History == "-":
		s.name, s.raw = "standard input", readUntilDone(ctx, std.In)
		return s, nil
	case statErr == nil && !info.IsDir():
		return s, s.openFile(ctx, f.History, info.Size())
	case f.History == "":
	case statErr == nil && !couldBeLobby:
		return nil, fmt.Errorf("%s is a folder: name an exported file", f.History)
	case errors.Is(statErr, fs.ErrNotExist) && !couldBeLobby:
		return nil, fmt.Errorf("there is no file %s, and a lobby's id has only A-Z a-z 0-9 _ -", plaintext.Line(f.History))
	case !couldBeLobby:
		return nil, statErr
	case f.All || f.Lobby != "":
		return nil, term.Usagef("there is no file %s, and a lobby of the service goes without --all and --lobby", f.History)
	default:
		s.lobby = domain.LobbyID(f.History)
	}
	service, err := f.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s.openService(ctx, service, withCatalogs)
	return s, nil
}

func (s *historySource) openFile(ctx context.Context, path string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.name, s.close = plaintext.Line(path), func() { _ = file.Close() } // Nothing was written.
	s.progress.Total, s.progress.Bytes = size, true
	s.raw = readUntilDone(ctx, io.TeeReader(file, s.progress))
	return nil
}

func readUntilDone(ctx context.Context, r io.Reader) iter.Seq2[replay.Entry, error] {
	return func(yield func(replay.Entry, error) bool) {
		for entry, err := range replay.Read(r) {
			if ctx.Err() != nil {
				yield(replay.Entry{}, ctx.Err())
				return
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

func (s *historySource) isLive() bool { return s.service != nil }

func (s *historySource) alias(id domain.PlayerID) domain.PlayerID {
	if s.aliases == nil {
		return id
	}
	return s.aliases.Alias(id)
}

// entries yields the chosen lobbies' entries, anonymized if that was asked for.
func (s *historySource) entries(yield func(replay.Entry, error) bool) {
	seen := false
	for entry, err := range s.raw {
		fault, _ := errors.AsType[*replay.LineError](err)
		if s.lobby != "" && (err == nil && entry.Record.Lobby != s.lobby || fault != nil && fault.Lobby != "" && fault.Lobby != s.lobby) {
			continue
		}
		if err == nil && s.aliases != nil {
			lobby, line := entry.Record.Lobby, entry.Line
			if entry, err = s.aliases.Replace(entry); err != nil {
				err = &replay.LineError{Line: line, Lobby: lobby, Err: err}
			}
		}
		seen = true
		if !yield(entry, err) {
			return
		}
	}
	if !seen && s.lobby != "" {
		yield(replay.Entry{}, fmt.Errorf("it has no record of lobby %s", strictjson.Quote(s.lobby)))
	}
}

// locate adds to an error where it was met: the file and line, or the lobby of a service.
func (s *historySource) locate(err error) error {
	fault, hasLine := errors.AsType[*replay.LineError](err)
	switch {
	case !s.isLive():
		return fmt.Errorf("%s: %w", s.name, err)
	case hasLine && fault.Lobby != "":
		return fmt.Errorf("lobby %s: %w", fault.Lobby, fault.Err)
	case hasLine:
		return fault.Err
	}
	return err
}

// oneLobby returns one lobby's history or, with an error, as much of it as precedes the damage.
func (s *historySource) oneLobby(std *term.Streams) ([]replay.Entry, error) {
	var history []replay.Entry
	for entry, err := range s.entries {
		fault, _ := errors.AsType[*replay.LineError](err)
		switch {
		case fault != nil && fault.Lobby == "" && s.lobby != "" && !s.isLive(): // It may be any lobby's. If it is this one's, a gap follows.
			std.Warn(s.locate(err))
		case err != nil:
			return history, s.locate(err)
		case len(history) > 0 && entry.Record.Lobby != history[0].Record.Lobby:
			return nil, term.Usagef("%s holds several lobbies, such as %s and %s: choose one with --lobby, or give --all",
				s.name, history[0].Record.Lobby, entry.Record.Lobby)
		default:
			history = append(history, entry)
		}
	}
	if len(history) == 0 {
		return nil, s.locate(fmt.Errorf("it has no record of lobby %s", strictjson.Quote(s.lobby)))
	}
	return history, nil
}

// errLobbyDone tells eachLobby that a lobby's later entries are not wanted.
var errLobbyDone = errors.New("done with this lobby")

// mostFaultsShown keeps a file that is no history at all from filling the screen.
const mostFaultsShown = 20

// eachLobby hands each entry to fold with its own lobby's state, which lives from the lobby's first record to its
// last. A lobby that cannot be read, or for which fold returns a [replay.LineError], is reported and counted, and
// the others go on. Any other error ends the walk.
func eachLobby[State any](std *term.Streams, s *historySource, fold func(*State, replay.Entry) error) error {
	defer s.progress.Clear()
	open := map[domain.LobbyID]*State{}
	for entry, err := range s.entries {
		if err == nil {
			r := entry.Record
			if r.Revision == 1 {
				open[r.Lobby], s.lobbies = new(State), s.lobbies+1
			}
			if state := open[r.Lobby]; state != nil {
				err, s.records = fold(state, entry), s.records+1
			}
			if r.Closes() || errors.Is(err, errLobbyDone) {
				delete(open, r.Lobby)
			}
		}
		if err == nil || errors.Is(err, errLobbyDone) {
			continue
		}
		fault, hasLine := errors.AsType[*replay.LineError](err)
		if !hasLine {
			return s.locate(err)
		}
		delete(open, fault.Lobby)
		s.noteFault(std, fault)
		if s.failed > mostFaultsShown && s.records == 0 && !s.isLive() {
			return fmt.Errorf("%s is not a history", s.name)
		}
	}
	return nil
}

func (s *historySource) noteFault(std *term.Streams, fault *replay.LineError) {
	if s.isLive() && s.lobby == "" && errors.Is(fault, replay.ErrNoBeginning) {
		s.agedOut++
		return
	}
	s.failed++
	if s.failed <= mostFaultsShown || fault.Lobby != "" {
		s.progress.Clear()
		std.Warn(s.locate(fault))
	}
}

// tally says how much eachLobby went through.
func (s *historySource) tally() string {
	return term.Count(s.records, "record", "records") + " of " + term.Count(s.lobbies, "lobby", "lobbies")
}

// finish says what eachLobby left out, and returns errReported if that was for damage.
func (s *historySource) finish(std *term.Streams) error {
	var notes []string
	if s.agedOut > 0 {
		notes = append(notes, "skipped "+term.Count(s.agedOut, "lobby", "lobbies")+" whose first records have aged out of the store")
	}
	if s.failed > 1 || s.failed == 1 && s.lobbies > 1 {
		notes = append(notes, "found "+term.Count(s.failed, "fault", "faults")+", and left out the rest of each lobby that has one")
	}
	if len(notes) > 0 {
		std.Warn(errors.New(strings.Join(notes, "; ")))
	}
	if s.failed > 0 {
		return term.ErrReported
	}
	return nil
}
