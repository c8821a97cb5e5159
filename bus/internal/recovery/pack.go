package recovery

import (
	"github.com/muster/muster/bus/internal/pack"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// packedFolds holds what a packed [State] has put away.
type packedFolds struct {
	rules pack.Packed[domain.Lobby]
	views pack.Packed[projections.Views]
}

// Pack puts Rules and Views away in a fraction of their memory. Both are nil until [State.Unpack].
func (s *State) Pack() {
	s.packed = &packedFolds{pack.Pack(s.Rules), pack.Pack(s.Views)}
	s.Rules, s.Views = nil, nil
}

// Unpack undoes [State.Pack]. It does nothing to a state that is not packed.
func (s *State) Unpack() {
	if s.packed != nil {
		s.Rules, s.Views, s.packed = s.packed.rules.Value(), s.packed.views.Value(), nil
	}
}
