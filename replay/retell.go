package replay

import (
	"errors"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/replay/internal/retell"
)

// ToScenario writes one lobby's history as a scenario file that needs no other. It expects the recorded outcomes,
// so it passes if the history verifies.
//
// Passwords are made up to earn the recorded verdicts, keepalives stand in for an outage, and a close for an
// expiry that the scenario's own lobby would not share.
func ToScenario(history []Entry) ([]byte, error) {
	if len(history) == 0 {
		return nil, errors.New("the history is empty")
	}
	if err := needCatalog(history[0]); err != nil {
		return nil, err
	}
	records := make([]*domain.Record, len(history))
	for i, e := range history {
		records[i] = e.Record
	}
	return retell.Scenario(records, history[0].Catalog, NewMemoryTarget("").env.Lifetime)
}
