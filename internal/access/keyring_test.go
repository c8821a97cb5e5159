package access

import (
	"cmp"
	"testing"
)

func TestAKeyringRevokesOnlyTheTokensThatAreGone(t *testing.T) {
	ring := NewKeyring(Tokens{Game: "old\nkept", Admin: "demoted"})
	old, kept, demoted := ring.Find("old"), ring.Find("kept"), ring.Find("demoted")
	revoked, err := ring.Replace(Tokens{Game: "kept\nnew\nkept", Observer: "demoted"})
	if err != nil || len(revoked) != 2 || old.Revoked.Err() == nil || demoted.Revoked.Err() == nil || kept.Revoked.Err() != nil {
		t.Fatalf("it revoked %v (%v), want the keys old and demoted", revoked, err)
	}
	for token, want := range map[string]Role{"kept": Game, "new": Game, "demoted": Observer, "old": "", "": "", "kep": "", "KEPT": "", "kept\nnew": ""} {
		if got := cmp.Or(ring.Find(token), &Key{}); got.Role != want {
			t.Errorf("%q has the role %q, want %q", token, got.Role, want)
		}
	}
	if ring.Find("kept") != kept {
		t.Error("a token that is given twice has two keys")
	}
}

func TestARefusedReplacementChangesNothing(t *testing.T) {
	ring := NewKeyring(Tokens{Game: "old"})
	for _, tokens := range []Tokens{{}, {Game: "same", Admin: "other\nsame"}, {Game: "a\n\nb"}} {
		if _, err := ring.Replace(tokens); err == nil || ring.Find("old") == nil {
			t.Errorf("%q was taken (%v)", tokens, err)
		}
	}
}

func TestATokenThatContainsAnotherIsRedactedWhole(t *testing.T) {
	if got := NewKeyring(Tokens{Game: "s3cret", Admin: "s3cret-more"}).Redact("s3cret-more, s3cret", "*"); got != "*, *" {
		t.Errorf("got %q", got)
	}
}
