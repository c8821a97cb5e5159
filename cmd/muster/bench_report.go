package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/muster/muster/cmd/muster/internal/load"
)

func printBench(w io.Writer, result any) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	whole := func(n float64) string { return humanize.Comma(int64(n)) }
	switch r := result.(type) {
	case load.Lives:
		fmt.Fprintf(table, "%d lobbies of %d players\ta second\tp50\tp99\n", r.Lobbies, r.Players)
		fmt.Fprintf(table, "commands\t%s\t%.2f ms\t%.2f ms\n", whole(r.Commands.PerSecond), r.Commands.P50, r.Commands.P99)
		fmt.Fprintf(table, "to the subscriber\t\t%.2f ms\t%.2f ms\n", r.Subscriber.P50, r.Subscriber.P99)
		if r.Baseline == nil {
			fmt.Fprintln(table, "\nThe baseline was not measured: these credentials do not reach JetStream.")
		} else {
			fmt.Fprintf(table, "baseline\t%s\t%.2f ms\t%.2f ms\n", whole(r.Baseline.PerSecond), r.Baseline.P50, r.Baseline.P99)
			fmt.Fprintf(table, "\nMuster ran at %.2f times the baseline's rate.\n", *r.Ratio)
		}
		if r.Cores == nil {
			fmt.Fprintln(table, "The service's CPU and memory were not measured: --metrics gives where to read them.")
		} else {
			fmt.Fprintf(table, "The service took %.2f cores, %.0f µs a command, and %s of memory.\n",
				*r.Cores, *r.MicrosPerCommand, humanize.Bytes(uint64(*r.MemoryBytes)))
		}
	case load.Idle:
		fmt.Fprintf(table, "%s idle lobbies of %d players take %.1f KB each, and %.2f%% of a core.\n",
			whole(float64(r.Lobbies)), r.Players, float64(r.BytesPerLobby)/1000, 100*r.Cores)
	case load.Replay:
		fmt.Fprintf(table, "%s records\ta second\n", whole(float64(r.Records)))
		fmt.Fprintf(table, "read undecoded\t%s\nreplayed\t%s\nverified\t%s\n", whole(r.Undecoded), whole(r.Replayed), whole(r.Verified))
		fmt.Fprintf(table, "\nReplay ran at %.2f times the undecoded rate.\n", r.Ratio)
	case load.Startup:
		fmt.Fprintf(table, "%s live lobbies, and closed\tserving after\tall recovered after\n", whole(float64(r.Lobbies)))
		for _, start := range r.Starts {
			fmt.Fprintf(table, "%s\t%.2f s\t%.2f s\n", whole(float64(start.ClosedLobbies)), start.ServingSeconds, start.RecoveredSeconds)
		}
		fmt.Fprintf(table, "\nWith ten times the closed history it took %.2f times as long.\n", r.Ratio)
	}
	return table.Flush()
}
