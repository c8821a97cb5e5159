package load

import (
	"slices"
	"time"
)

// Latencies are in milliseconds.
type Latencies struct {
	P50 float64 `json:"p50_ms"`
	P99 float64 `json:"p99_ms"`
}

// Rate is how many requests were answered, in all and a second, and how soon.
type Rate struct {
	Count     int     `json:"count"`
	PerSecond float64 `json:"per_second"`
	Latencies
}

func latenciesOf(took []time.Duration) Latencies {
	if len(took) == 0 {
		return Latencies{}
	}
	slices.Sort(took)
	percentile := func(p int) float64 { return float64(took[(len(took)*p+99)/100-1]) / float64(time.Millisecond) }
	return Latencies{P50: percentile(50), P99: percentile(99)}
}

func rateOf(took []time.Duration, length time.Duration) Rate {
	return Rate{Count: len(took), PerSecond: float64(len(took)) / length.Seconds(), Latencies: latenciesOf(took)}
}
