package bus_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/muster/muster/client"
)

// lifeRecords is how many records [rig.playLives] stores for each lobby.
const lifeRecords = 1 + 3*8

// playLives plays lobbies of eight players who are in no other, 64 lobbies at a time.
func (r *rig) playLives(prefix string, lobbies int) {
	const inFlight = 64
	atOnce(inFlight, func(slot int) answer {
		for i := slot; i < lobbies; i += inFlight {
			lobby := fmt.Sprint(prefix, "-", i)
			r.create(lobby, `"close_when_empty":true`)
			for _, command := range []string{`"type":"join"`, `"type":"pick_character","character":"viper"`, `"type":"leave"`} {
				for player := range 8 {
					// The reply is not decoded, so that the sender takes little from the service.
					_, err := r.nc.Request(r.ns+".cmd."+lobby, fmt.Appendf(nil, `{%s,"player":"%s-%d"}`, command, lobby, player), patience)
					must(r, err)
				}
			}
		}
		return answer{}
	})
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// BenchmarkFeed takes turns at writing records, with no fsync, and at reading them from the feed.
func BenchmarkFeed(b *testing.B) {
	r := newRig(b)
	r.start()
	reader, err := client.New(r.nc, client.Options{})
	must(b, err)
	const lobbies = 1024
	var writing, reading time.Duration
	var cursor string
	for turn := 0; b.Loop(); turn++ {
		writing += timed(func() { r.playLives(fmt.Sprint("turn", turn), lobbies) })
		records := 0
		reading += timed(func() {
			for page, err := range reader.FeedJSON(b.Context(), client.FeedQuery{Cursor: cursor}) {
				must(b, err)
				records, cursor = records+len(page.Records), page.Cursor
			}
		})
		equal(b, "the records read", records, lobbies*lifeRecords)
	}
	b.ReportMetric(float64(b.N*lobbies*lifeRecords)/reading.Seconds(), "read/s")
	b.ReportMetric(float64(writing)/float64(reading), "read/written")
}

// BenchmarkPlayerLobbies takes turns at asking two services, of which the second has ten times the log.
func BenchmarkPlayerLobbies(b *testing.B) {
	const lobbies = 512
	rigs := []*rig{newRig(b), newRig(b)}
	var building time.Duration
	for i, r := range rigs {
		r.start()
		for n := range 20 {
			r.create(fmt.Sprint("anas-", n), "", "ana")
		}
		r.playLives("others", lobbies*(1+9*i))
		building = timed(func() { equal(b, "ana's lobbies", len(r.stays("ana", 0)), 20) })
	}
	var took [2]time.Duration
	for b.Loop() {
		for i, r := range rigs {
			took[i] += timed(func() { r.call("players.lobbies", `{"player":"ana"}`) })
		}
	}
	b.ReportMetric(float64(took[0].Microseconds())/float64(b.N), "µs/call")
	b.ReportMetric(float64(took[1])/float64(took[0]), "tenfold/plain")
	b.ReportMetric(10*lobbies*lifeRecords/building.Seconds(), "indexed/s")
}

// BenchmarkCommandsAfterErasures takes turns at playing on a service where no player has been erased or looked up, and
// on one where 100 have been erased, which therefore keeps its index current.
func BenchmarkCommandsAfterErasures(b *testing.B) {
	rigs := []*rig{newRig(b), newRig(b)}
	for _, r := range rigs {
		r.start()
		r.playLives("first", 100)
	}
	for i := range 100 {
		rigs[1].erase(fmt.Sprintf("first-%d-0", i))
	}
	var took [2]time.Duration
	for turn := 0; b.Loop(); turn++ {
		for i, r := range rigs {
			took[i] += timed(func() {
				r.playLives(fmt.Sprint("turn", turn), 256)
				if i == 1 {
					r.stays("ana", 0) // The index's work on these records counts in their own turn.
				}
			})
		}
	}
	b.ReportMetric(float64(took[0])/float64(took[1]), "rate/unused")
}
