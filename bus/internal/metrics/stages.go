package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/muster/muster/domain"
)

// stages measures the starts of matches.
type stages struct {
	durations *prometheus.HistogramVec // by stage
	failures  *prometheus.CounterVec   // by stage and reason
}

func newStages(with promauto.Factory) stages {
	s := stages{
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "muster_stage_duration_seconds", Help: "Time that a lobby spent in a stage, counted when it left the stage.",
			Buckets: prometheus.ExponentialBuckets(0.25, 2, 16),
		}, []string{"stage"}),
		failures: with.NewCounterVec(prometheus.CounterOpts{
			Name: "muster_start_failures_total", Help: "Starts and accepts that failed, by stage and reason.",
		}, []string{"stage", "reason"}),
	}
	// The failures that no player causes are the ones to alert on, so they begin at 0.
	for _, stage := range []domain.Stage{domain.StageServer, domain.StageLoading, domain.StageClock} {
		s.failures.WithLabelValues(string(stage), "no_server")
	}
	s.failures.WithLabelValues(string(domain.StageLoading), "timeout")
	s.durations.WithLabelValues(string(domain.StageGathering))
	return s
}

// CountFailures counts the starts that a stored record fails.
func (s *stages) CountFailures(record *domain.Record) {
	for _, event := range record.Events {
		if failed, ok := event.(domain.StartFailed); ok {
			s.failures.WithLabelValues(string(failed.Stage), failed.Reason).Inc()
		}
	}
}

// TimeStage notes how long a lobby was in a stage that it has left.
func (s *stages) TimeStage(stage domain.Stage, spent time.Duration) {
	s.durations.WithLabelValues(string(stage)).Observe(spent.Seconds())
}
