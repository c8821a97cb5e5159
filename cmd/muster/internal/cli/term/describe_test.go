package term

import "testing"

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	for _, twoWide := range []string{"侍", "👍🏽", "👩\u200d🚀", "❤\ufe0f", "🇧🇷", "e\u0301a"} {
		if got, want := Align([][]string{{twoWide, "1"}, {"abc", "2"}}), twoWide+"   1\nabc  2\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
