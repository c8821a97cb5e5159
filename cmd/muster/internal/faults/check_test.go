//go:build e2e

package faults

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/google/go-cmp/cmp"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

// The ways in which a run can be wrong.
const (
	unanswered      = "an operation was never accepted"
	notLinearizable = "a lobby's operations are not linearizable"
	lost            = "an acknowledged command is not in the log at its revision"
	ranTwice        = "a command is in the log twice"
	forked          = "a lobby's revisions do not count up"
	wrongMatches    = "a countdown did not start exactly one match"
)

// findings holds an example of each way in which a run was wrong.
type findings map[string]string

// register is a busy lobby: its revision, and the id of its last write.
type register struct {
	revision int
	value    string
}

var registerModel = porcupine.Model{
	Init: func() any { return register{} },
	Step: func(state, input, _ any) (bool, any) {
		now, op := state.(register), input.(operation)
		if op.kind == read {
			return now == register{op.answer.Revision, op.answer.View.Attributes["v"]}, now
		}
		next := register{now.revision + 1, op.id}
		return !op.answer.OK || op.answer.Revision == next.revision, next
	},
}

func (f findings) checkOrder(history []operation) {
	byLobby := map[string][]porcupine.Operation{}
	for _, op := range history {
		start := history[0].called
		entry := porcupine.Operation{Input: op, Call: int64(op.called.Sub(start)), Return: int64(op.ended.Sub(start))}
		if !op.answer.OK {
			f[unanswered], entry.Return = op.path+" "+op.answer.raw, math.MaxInt64
		}
		if op.kind == write || op.kind == read && op.answer.OK {
			byLobby[op.lobby] = append(byLobby[op.lobby], entry)
		}
	}
	for lobby, operations := range byLobby {
		if result := porcupine.CheckOperationsTimeout(registerModel, operations, patience); result != porcupine.Ok {
			f[notLinearizable] = fmt.Sprint(lobby, ": ", result)
		}
	}
}

func (f findings) checkLog(history []operation, log []*domain.Record) {
	stored, last, matches := map[string]int{}, map[domain.LobbyID]domain.Revision{}, map[string]int{}
	for _, record := range log {
		if record.Revision != last[record.Lobby]+1 {
			f[forked] = fmt.Sprint(record.Lobby, " has ", record.Revision, " after ", last[record.Lobby])
		}
		if id := record.Command.ID; stored[id] != 0 && record.Command.Type != domain.TickType {
			f[ranTwice] = id
		}
		stored[record.Command.ID], last[record.Lobby] = int(record.Revision), record.Revision
		for _, event := range record.Events {
			if _, started := event.(domain.MatchStarted); started {
				matches[string(record.Lobby)]++
			}
		}
	}
	for _, op := range history {
		if op.answer.OK && op.kind != read && stored[op.id] != op.answer.Revision {
			f[lost] = op.answer.raw
		}
		if op.answer.OK && op.kind == countdown && matches[op.lobby] != 1 {
			f[wrongMatches] = fmt.Sprint(op.lobby, " has ", matches[op.lobby])
		}
	}
}

// readLog returns the store's records as they are, and touches no lobby.
func readLog(t testing.TB, c *caller) (log []*domain.Record) {
	t.Helper()
	reader, err := client.New(c.conn, client.Options{Timeout: patience})
	must(t, err)
	for record, err := range reader.Log(t.Context()) {
		must(t, err)
		log = append(log, record)
	}
	return log
}

// check judges a load that has stopped. It waits for the last countdowns.
func (l *load) check() findings {
	l.t.Helper()
	history := l.operations()
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		f := findings{}
		f.checkLog(history, readLog(l.t, l.callers[0]))
		if len(f) != 1 || f[wrongMatches] == "" || time.Now().After(deadline) {
			f.checkOrder(history)
			return f
		}
	}
}

// finish stops the load, and fails the test if anything was wrong.
func (l *load) finish() {
	l.t.Helper()
	l.stop(patience)
	for fault, example := range l.check() {
		l.t.Errorf("%s: %s", fault, example)
	}
	l.t.Logf("checked %d operations", len(l.operations()))
}

// wantFirstReplies sends every command again.
func (l *load) wantFirstReplies() {
	l.t.Helper()
	l.retryAfter(5 * time.Second)
	commands := slices.DeleteFunc(l.operations(), func(op operation) bool { return op.kind == read })
	plain := strings.NewReplacer(`,"duplicate":true`, "")
	inParallel(len(commands), 32, func(i int) {
		if op := commands[i]; !l.t.Failed() {
			if again := l.callers[0].need(l.t, op.path, "%s", op.body); !again.Duplicate || plain.Replace(again.raw) != plain.Replace(op.answer.raw) {
				l.t.Errorf("a retry got %s, and the first reply was %s", again.raw, op.answer.raw)
			}
		}
	})
}

func TestTheCheckFindsEachWayOfBeingWrong(t *testing.T) {
	op := func(k kind, id string, revision int, second int64) operation {
		o := operation{kind: k, lobby: "l", id: id, called: time.Unix(second, 0), ended: time.Unix(second, 1)}
		o.answer.OK, o.answer.Revision, o.answer.View.Attributes = true, revision, map[string]string{"v": id}
		return o
	}
	record := func(id string, revision domain.Revision, events ...domain.Event) *domain.Record {
		return &domain.Record{Lobby: "l", Revision: revision, Command: domain.StoredCommand{ID: id}, Events: events}
	}
	a, b, match := op(write, "a", 1, 1), op(write, "b", 2, 2), domain.MatchStarted{}
	whole := []*domain.Record{record("a", 1), record("b", 2)}
	for name, test := range map[string]struct {
		history []operation
		log     []*domain.Record
		want    []string
	}{
		"nothing":       {[]operation{a, b, op(read, "b", 2, 3)}, whole, nil},
		"a stale read":  {[]operation{a, b, op(read, "a", 1, 3)}, whole, []string{notLinearizable}},
		"no answer":     {[]operation{a, {lobby: "l", id: "b", called: b.called}}, whole, []string{unanswered}},
		"a lost write":  {[]operation{a, b}, whole[:1], []string{lost}},
		"a late append": {[]operation{a, b}, append(whole, record("b", 2)), []string{ranTwice, forked}},
		"two matches":   {[]operation{op(countdown, "a", 1, 1)}, []*domain.Record{record("a", 1, match), record("b", 2, match)}, []string{wrongMatches}},
	} {
		f := findings{}
		f.checkOrder(test.history)
		f.checkLog(test.history, test.log)
		if got := slices.Sorted(maps.Keys(f)); !cmp.Equal(got, test.want) {
			t.Errorf("%s: found %q, want %q", name, got, test.want)
		}
	}
}
