package live

import (
	"bytes"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/cmd/muster/internal/jsonpatch"
	"github.com/muster/muster/cmd/muster/internal/rulings"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// maxPatches bounds the patches that one state remembers. Sockets that keep up all need the same one.
const maxPatches = 8

// audience stands for the sockets that see the same state. The zero value is the servers'.
type audience struct {
	players, spectator bool
	key                string
}

// State is all the views of one revision, as one audience sees them. It is safe for concurrent use.
type State struct {
	serial   uint64
	lobby    domain.LobbyID
	revision domain.Revision
	views    jsontext.Value

	mu      sync.Mutex
	whole   []byte
	patches map[uint64][]byte // by the serial of the state that each is against
}

var (
	serials     atomic.Uint64
	stateViews  = rulings.StateViews()
	viewFilters = filtersByView()
)

func filtersByView() map[string]*rulings.Filter {
	filters := map[string]*rulings.Filter{}
	for _, view := range protocol.Views {
		content, _ := reflect.TypeOf(view.Reply).FieldByName("View")
		filters[view.Name] = rulings.FilterFor(content.Type)
	}
	return filters
}

// State returns what a member sees or, for the empty viewer, what a server does. It is nil for anyone else.
func (e Encoder) State(viewer domain.PlayerID) (*State, error) {
	l := e.lobby
	var of audience
	if viewer != "" {
		key, member := l.views.Audience(viewer)
		if !member {
			return nil, nil
		}
		of = audience{players: true, spectator: key == projections.SpectatorAudience, key: key}
	}
	if state := l.encoded.states[of]; state != nil {
		return state, nil
	}
	views := map[string]jsontext.Value{}
	for _, name := range stateViews {
		view, err := l.views.AppendJSON(nil, name, projections.Options{Player: viewer}, l.hub.clock.Now())
		if err == nil && of.players {
			view, err = viewFilters[name].Apply(view, of.spectator)
		}
		if err != nil {
			return nil, err
		}
		views[name] = view
	}
	if l.encoded.states == nil {
		l.encoded.states = map[audience]*State{}
	}
	state := &State{serial: serials.Add(1), lobby: l.id, revision: l.views.Revision(), views: jsonout.Value(nil, views)}
	l.encoded.states[of] = state
	return state, nil
}

// stateFrame is a state frame or a patch frame.
type stateFrame struct {
	Op       string                `json:"op"`
	Lobby    domain.LobbyID        `json:"lobby"`
	Revision domain.Revision       `json:"revision"`
	State    jsontext.Value        `json:"state,omitzero"`
	Patch    []jsonpatch.Operation `json:"patch,omitzero"`
}

// FrameAfter returns the frame that brings a socket from the state that it holds to this one: a patch or, if held is
// nil, the whole state. It returns nil if there is nothing to tell. The frame is shared, and must not be changed.
func (s *State) FrameAfter(held *State) []byte {
	if held != nil && held.revision == s.revision && bytes.Equal(held.views, s.views) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	frame := stateFrame{Lobby: s.lobby, Revision: s.revision}
	if held == nil || held.revision == s.revision {
		if s.whole == nil {
			frame.Op, frame.State = "state", s.views
			s.whole = jsonout.Value(nil, frame)
		}
		return s.whole
	}
	if s.patches[held.serial] == nil {
		if s.patches == nil || len(s.patches) >= maxPatches {
			s.patches = map[uint64][]byte{}
		}
		frame.Op, frame.Patch = "patch", append([]jsonpatch.Operation{}, jsonpatch.Diff(held.views, s.views)...)
		s.patches[held.serial] = jsonout.Value(nil, frame)
	}
	return s.patches[held.serial]
}
