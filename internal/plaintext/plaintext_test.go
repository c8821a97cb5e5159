package plaintext

import "testing"

func TestTextCannotActOnATerminal(t *testing.T) {
	const text = "Mörser\x1b[2J\u009b\u202e\r\n\tend\xff"
	if got, want := Line(text), "Mörser\\u001b[2J\\u009b\\u202e\\u000d\\u000a\\u0009end\ufffd"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
	if got, want := Lines(text), "Mörser\\u001b[2J\\u009b\\u202e\\u000d\n\tend\ufffd"; got != want {
		t.Errorf("Lines = %q, want %q", got, want)
	}
}
