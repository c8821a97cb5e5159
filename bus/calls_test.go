package bus

import (
	"testing"

	"github.com/muster/muster/internal/protocol"
)

func TestEveryCallOverNATSHasAHandler(t *testing.T) {
	handlers := callHandlers()
	for _, call := range protocol.Calls {
		if handled := handlers[call.Name] != nil; handled == call.NotOverNATS {
			t.Errorf("%s: has a handler %t, not over NATS %t", call.Name, handled, call.NotOverNATS)
		}
		delete(handlers, call.Name)
	}
	for name := range handlers {
		t.Errorf("%s has a handler, and no row in protocol.Calls", name)
	}
}
