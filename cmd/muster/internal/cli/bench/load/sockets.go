package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Sockets is what [MeasureSockets] found.
type Sockets struct {
	Workload Workload `json:"workload"`
	Lobbies  int      `json:"lobbies"`
	Players  int      `json:"players"`
	// Commands is the run on sockets, Baseline the same players on the bare relay, and NATS the same lives from a game server.
	Commands Rate `json:"commands"`
	Baseline Rate `json:"baseline"`
	NATS     Rate `json:"nats"`
	// Ratio is the rate on sockets over the baseline's, and CPURatio the same for the CPU that a command takes.
	Ratio    float64 `json:"ratio"`
	CPURatio float64 `json:"cpu_ratio"`
	// PickSeen is the time from sending a pick until another player has the patch that shows it.
	PickSeen Latencies `json:"pick_seen"`
	// BytesPerPlayer is what one player is sent in one lobby's life.
	BytesPerPlayer int64 `json:"bytes_per_player"`
	// Paced is the share of commands that waited so as to keep within a player's rate limit.
	Paced                    float64 `json:"paced"`
	MicrosPerCommand         float64 `json:"service_cpu_us_per_command"`
	BaselineMicrosPerCommand float64 `json:"baseline_cpu_us_per_command"`
	NATSMicrosPerCommand     float64 `json:"nats_service_cpu_us_per_command"`
	// KBPerSocket is the heap and stack that an idle socket in a lobby keeps, after a garbage collection.
	// ResidentKBPerSocket is the growth of the whole process, which includes the collector's headroom.
	KBPerSocket         float64 `json:"kb_per_socket"`
	ResidentKBPerSocket float64 `json:"resident_kb_per_socket"`
}

// socketsMode is the mode that lets players into the lobbies.
const socketsMode = "bench"

// MeasureSockets starts a service that admits players, and plays lobby lives with each player on a socket, in turns
// with the same lives on the relay and over NATS. The caller stops the service.
func MeasureSockets(ctx context.Context, service *Process, plan Plan, progress Progress) (result Sockets, err error) {
	result = Sockets{Workload: plan.Workload, Lobbies: plan.Lobbies, Players: plan.Players}
	secret := rand.Text() + rand.Text()
	if err := service.startForPlayers(ctx, secret, plan.Lobbies*plan.Players); err != nil {
		return result, err
	}
	overNATS, closeAll, err := setUpLives(ctx, service.Target(), plan)
	defer closeAll()
	if err != nil {
		return result, err
	}
	onSockets, err := newCrowd(ctx, overNATS.sender, plan)
	if err != nil {
		return result, err
	}
	relay, onRelay := &Process{Binary: service.Binary}, onSockets.forRelay()
	defer func() {
		onSockets.close()
		onRelay.close()
		err = cmp.Or(err, relay.Stop())
	}()
	if err := result.weigh(ctx, service, onSockets, secret, progress); err != nil {
		return result, err
	}
	if err := relay.start(ctx, "bench", "--relay"); err != nil {
		return result, err
	}
	if err := onRelay.connect(ctx, relay, secret, progress); err != nil {
		return result, err
	}
	var sockets, baseline, nats tally
	turns := []struct {
		stage   string
		tally   *tally
		process *Process
		play    playFunc
	}{
		{"playing on sockets", &sockets, service, onSockets.play},
		{"the baseline", &baseline, relay, onRelay.play},
		{"playing over NATS", &nats, service, overNATS.play},
	}
	before := onSockets.received()
	for n := range plan.Rounds * len(turns) {
		turn := turns[n%len(turns)]
		progress(turn.stage, n, plan.Rounds*len(turns))
		if err := turn.tally.playTurn(ctx, turn.process.Target(), turn.play, plan.Round); err != nil {
			return result, err
		}
	}
	result.Commands, result.Baseline, result.NATS = sockets.rate(), baseline.rate(), nats.rate()
	result.MicrosPerCommand, result.NATSMicrosPerCommand = sockets.microsPerCommand(), nats.microsPerCommand()
	result.Ratio, result.BaselineMicrosPerCommand = result.Commands.PerSecond/result.Baseline.PerSecond, baseline.microsPerCommand()
	if result.BaselineMicrosPerCommand > 0 { // A very short turn may not move the process's count of CPU time.
		result.CPURatio = result.MicrosPerCommand / result.BaselineMicrosPerCommand
	}
	lives := onSockets.lives.Load()
	result.PickSeen, result.BytesPerPlayer = latenciesOf(onSockets.picksSeen()), (onSockets.received()-before)/(lives*int64(plan.Players))
	result.Paced = float64(onSockets.paced.Load()) / float64(lives*int64(len(overNATS.life)))
	return result, nil
}

func (p *Process) startForPlayers(ctx context.Context, secret string, sockets int) error {
	modes := filepath.Join(p.Data, "modes.yaml")
	if err := os.WriteFile(modes, []byte(socketsMode+": {}\n"), 0o600); err != nil {
		return err
	}
	// Every socket comes from this machine, and its player sends commands for as long as the run lasts.
	most := strconv.Itoa(sockets)
	p.flags = []string{"--modes=" + modes, "--max-sockets=" + most, "--address-sockets=" + most, "--player-bytes=1GiB", "--daily-bytes=1TiB"}
	p.env = []string{"MUSTER_PLAYER_SECRET=" + secret}
	return p.Start(ctx)
}

// weigh connects the crowd to lobbies that hold its players already, and finds what memory that takes.
func (r *Sockets) weigh(ctx context.Context, service *Process, c *crowd, secret string, progress Progress) error {
	err := c.inEachLobby(ctx, "filling lobbies", progress, c.fillIdle)
	if err != nil {
		return err
	}
	before, err := service.memory(ctx)
	if err != nil {
		return err
	}
	if err := c.connect(ctx, service, secret, progress); err != nil {
		return err
	}
	after, err := service.memory(ctx)
	if err != nil {
		return err
	}
	perSocket := float64(r.Lobbies*r.Players) * 1000
	r.KBPerSocket, r.ResidentKBPerSocket = (after.kept-before.kept)/perSocket, (after.resident-before.resident)/perSocket
	return c.inEachLobby(ctx, "closing lobbies", progress, c.closeIdle)
}

func (c *crowd) connect(ctx context.Context, to *Process, secret string, progress Progress) error {
	url := "ws" + strings.TrimPrefix(to.http, "http") + "/v1/socket"
	return c.inEachLobby(ctx, "opening sockets", progress, func(ctx context.Context, t *table) error { return t.connect(ctx, url, secret) })
}

// memory is in bytes.
type memory struct{ kept, resident float64 }

// memory collects the service's garbage first. It takes several collections to empty its pools and shrink its stacks.
func (p *Process) memory(ctx context.Context) (memory, error) {
	for range 3 {
		if _, err := p.Target().fetch(ctx, p.http+"/debug/pprof/heap?gc=1"); err != nil {
			return memory{}, fmt.Errorf("collecting the service's garbage: %w", err)
		}
	}
	values, err := p.Target().scrape(ctx, p.http+"/metrics")
	return memory{values["go_memstats_heap_alloc_bytes"] + values["go_memstats_stack_inuse_bytes"], values["process_resident_memory_bytes"]}, err
}
