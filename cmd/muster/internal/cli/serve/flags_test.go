package serve

import "testing"

func TestMaxStoreReadsSizes(t *testing.T) {
	for text, want := range map[string]byteSize{"10GiB": 10 << 30, "500MB": 500e6, "1.5 gib": 3 << 29, "4096": 4096, "0": 0} {
		var got byteSize
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %d and %v, want %d", text, got, err, want)
		}
	}
}
