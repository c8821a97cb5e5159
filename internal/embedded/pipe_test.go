package embedded_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/muster/muster/internal/embedded"
)

func TestAnInProcessConnectionDeliversAllThatWasWrittenBeforeItClosed(t *testing.T) {
	s, err := embedded.Start(embedded.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Shutdown()
	sender, _ := s.Connect()
	receiver, _ := s.Connect()
	sub, err := receiver.SubscribeSync("x")
	if err != nil || receiver.Flush() != nil {
		t.Fatal(err)
	}
	const messages = 100 // Several times the buffer.
	for i := range messages {
		if err := sender.Publish("x", bytes.Repeat([]byte{byte(i)}, 50_000)); err != nil {
			t.Fatal(err)
		}
	}
	sender.Close()
	for i := range messages {
		if msg, err := sub.NextMsg(30 * time.Second); err != nil || !bytes.Equal(msg.Data, bytes.Repeat([]byte{byte(i)}, 50_000)) {
			t.Fatalf("message %d did not arrive whole: %v", i, err)
		}
	}
}
