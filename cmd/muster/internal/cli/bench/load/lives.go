package load

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// driver plays lobby lives in a number of slots, each with one command in flight, while a subscriber takes all views.
type driver struct {
	sender     *client.Client
	subscriber *nats.Conn
	views      string // the subject of them all
	life       script
	prefix     string
	slots      []slot
	began      time.Time

	mu   sync.Mutex
	seen []time.Duration // from a command being sent to a view that shows it reaching the subscriber
}

type slot struct {
	lives int
	// sent has when each command of the last two lives was sent, as time since began, or 0 once it has been seen.
	sent [2][]atomic.Int64
}

func newDriver(sender *client.Client, life script, lobbies int) *driver {
	p := &driver{sender: sender, life: life, prefix: "bench-" + rand.Text()[:8] + "-", slots: make([]slot, lobbies), began: time.Now()}
	for i := range p.slots {
		p.slots[i].sent = [2][]atomic.Int64{make([]atomic.Int64, len(life)), make([]atomic.Int64, len(life))}
	}
	return p
}

// play is a [playFunc]. The subscriber listens only during the turn.
func (p *driver) play(ctx context.Context, end time.Time) ([]time.Duration, error) {
	views, err := p.subscriber.Subscribe(p.views, p.watch)
	if err == nil {
		defer func() { _ = views.Drain() }() // It fails only on a closed connection.
		err = p.subscriber.Flush()
	}
	if err != nil {
		return nil, fmt.Errorf("subscribing to the views: %w", err)
	}
	return inSlots(ctx, len(p.slots), func(ctx context.Context, i int) (took []time.Duration, err error) {
		for s := &p.slots[i]; time.Now().Before(end); s.lives++ {
			lobby := domain.LobbyID(p.prefix + strconv.Itoa(i) + "-" + strconv.Itoa(s.lives))
			for step, command := range p.life {
				sent := time.Now()
				s.sent[s.lives%2][step].Store(int64(sent.Sub(p.began)))
				if err := send(ctx, p.sender, lobby, command.request); err != nil {
					return nil, err
				}
				took = append(took, time.Since(sent))
			}
		}
		return took, nil
	})
}

func inSlots(ctx context.Context, n int, work func(context.Context, int) ([]time.Duration, error)) (all []time.Duration, err error) {
	each := make([][]time.Duration, n)
	group, ctx := errgroup.WithContext(ctx)
	for i := range n {
		group.Go(func() (err error) {
			each[i], err = work(ctx, i)
			return err
		})
	}
	err = group.Wait()
	for _, took := range each {
		all = append(all, took...)
	}
	return all, err
}

// watch takes a view. Every command changes the roster, the draft or the match, and such a view shows each command up to
// its revision.
func (p *driver) watch(msg *nats.Msg) {
	_, tail, ours := strings.Cut(msg.Subject, p.prefix)
	name, view, _ := strings.Cut(tail, ".")
	if !ours || view == projections.ViewLobby || view == projections.ViewCountdown {
		return
	}
	slotText, lifeText, _ := strings.Cut(name, "-")
	_, rest, _ := bytes.Cut(msg.Data, []byte(`"revision":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	i, _ := strconv.Atoi(slotText) // These three are of this package's own making.
	life, _ := strconv.Atoi(lifeText)
	revision, _ := strconv.Atoi(string(digits))

	sent, now := p.slots[i].sent[life%2], time.Since(p.began)
	p.mu.Lock()
	defer p.mu.Unlock()
	for step := min(revision, len(sent)) - 1; step >= 0; step-- {
		at := sent[step].Swap(0)
		if at == 0 {
			break
		}
		p.seen = append(p.seen, now-time.Duration(at))
	}
}

// Plan says how to measure lobby lives.
type Plan struct {
	Workload                 Workload
	Lobbies, Players, Rounds int
	// Round is how long each turn of the service and of the baseline lasts.
	Round time.Duration
}

// Lives is what [MeasureLives] found.
type Lives struct {
	Workload   Workload  `json:"workload"`
	Lobbies    int       `json:"lobbies"`
	Players    int       `json:"players"`
	Commands   Rate      `json:"commands"`
	Subscriber Latencies `json:"subscriber"`
	// Baseline and Ratio are nil if the credentials do not reach JetStream.
	Baseline *Rate    `json:"baseline"`
	Ratio    *float64 `json:"ratio"`
	// The service's cost is nil if its metrics are out of reach.
	Cores            *float64 `json:"service_cpu_cores"`
	MicrosPerCommand *float64 `json:"service_cpu_us_per_command"`
	MemoryBytes      *int64   `json:"service_memory_bytes"`
}

// MeasureLives runs whole lobby lives and the baseline, in turns.
func MeasureLives(ctx context.Context, target Target, plan Plan, progress Progress) (Lives, error) {
	p, closeAll, err := setUpLives(ctx, target, plan)
	defer closeAll()
	if err != nil {
		return Lives{}, err
	}
	base := openBaseline(ctx, p.sender.Conn(), target.Namespace, plan.Lobbies)
	if base != nil {
		defer base.close()
	}
	var commands, appends tally
	for round := range plan.Rounds {
		progress("playing lobbies", 2*round, 2*plan.Rounds)
		err := commands.playTurn(ctx, target, p.play, plan.Round)
		if err == nil && base != nil {
			progress("the baseline", 2*round+1, 2*plan.Rounds)
			err = appends.playTurn(ctx, Target{}, base.play, plan.Round)
		}
		if err != nil {
			return Lives{}, err
		}
	}
	length, used := commands.length, commands.used
	p.mu.Lock()
	defer p.mu.Unlock()
	result := Lives{Workload: plan.Workload, Lobbies: plan.Lobbies, Players: plan.Players, Commands: commands.rate(), Subscriber: latenciesOf(p.seen)}
	if base != nil {
		result.Baseline = new(appends.rate())
		result.Ratio = new(result.Commands.PerSecond / result.Baseline.PerSecond)
	}
	if len(target.Metrics) > 0 {
		result.Cores, result.MemoryBytes = new(used.cpuSeconds/length.Seconds()), new(int64(used.residentBytes))
		result.MicrosPerCommand = new(commands.microsPerCommand())
	}
	return result, nil
}

func setUpLives(ctx context.Context, target Target, plan Plan) (p *driver, closeAll func(), err error) {
	var clients []*client.Client
	closeAll = func() {
		for _, c := range clients {
			c.Conn().Close()
		}
	}
	for range 2 {
		c, err := target.Connect(ctx)
		if err != nil {
			return nil, closeAll, err
		}
		clients = append(clients, c)
	}
	cast, err := newCast(ctx, clients[0], plan)
	if err != nil {
		return nil, closeAll, err
	}
	p = newDriver(clients[0], plan.Workload.script(cast), plan.Lobbies)
	p.subscriber, p.views = clients[1].Conn(), target.Namespace.View("*", "*")
	return p, closeAll, nil
}
