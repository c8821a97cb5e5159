package bus_test

import (
	"fmt"
	"testing"

	"github.com/muster/muster/bus"
)

// BenchmarkDirectory times each call over TCP, among live lobbies of ten modes and seven degrees of fullness.
func BenchmarkDirectory(b *testing.B) {
	for _, lobbies := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("lobbies=", lobbies), func(b *testing.B) {
			r := newRig(b)
			r.start(func(c *bus.Config) { c.Synced, c.Clock = false, nil })
			const senders = 100
			atOnce(senders, func(sender int) (a answer) {
				for i := sender; i < lobbies; i += senders {
					a = r.request(fmt.Sprint("cmd.l", i),
						`{"type":"create","settings":{"max_players":%d},"attributes":{"mode":"m%d"},"players":[{"player":"p%d"}]}`, 2+i%7, i%10, i)
				}
				return a
			})
			for _, c := range []struct{ name, call, body string }{
				{"list", "lobbies.list", `{"limit":20,"cursor":"l5"}`},
				{"list_filtered", "lobbies.list", `{"limit":20,"phase":"open","free_seats":5,"attributes":{"mode":"m3"}}`},
				{"list_player", "lobbies.list", `{"player":"p777"}`},
			} {
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						if _, err := r.nc.Request("muster.api."+c.call, []byte(c.body), patience); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			b.Run("quick_join", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					r.call("lobbies.quick_join", `{"players":[{"player":"q%d"}],"attributes":{"mode":"m%d"},"create":{}}`, i, i%10)
				}
			})
		})
	}
}
