package words

import (
	"testing"
	"time"
)

func TestADurationHasNoMoreDigitsThanAReaderWants(t *testing.T) {
	for d, want := range map[time.Duration]string{
		173430752 * time.Nanosecond: "173ms", 1349 * time.Millisecond: "1.3s", 130400 * time.Millisecond: "2m10s", 30 * time.Minute: "30m",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %s, want %s", d, got, want)
		}
	}
}
