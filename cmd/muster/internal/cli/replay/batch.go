package replay

import (
	"runtime"
	"sync"
	"time"

	"github.com/muster/muster/replay"
)

type verifiedLobby struct {
	replay.Verifier
	created time.Time
	number  int // in order of appearance; it chooses the core
	differs bool
}

const verifyBatchSize = 1024

// verifyBatch shares lobbies out among the cores, a batch of records at a time, and reports in the history's order.
type verifyBatch struct {
	checked func(replay.Entry, *replay.Difference)
	jobs    []verifyJob
}

type verifyJob struct {
	lobby      *verifiedLobby
	entry      replay.Entry
	done       bool
	difference *replay.Difference
}

func (j *verifyJob) run() (err error) {
	if !j.done && !j.lobby.differs {
		j.difference, err = j.lobby.Check(j.entry)
		j.done, j.lobby.differs = true, j.difference != nil
	}
	return err
}

// add queues a record. It checks a first record at once, because only that check can fail: its catalog may be missing.
func (b *verifyBatch) add(lobby *verifiedLobby, entry replay.Entry) error {
	job := verifyJob{lobby: lobby, entry: entry}
	if entry.Record.Revision == 1 {
		if err := job.run(); err != nil {
			return &replay.LineError{Line: entry.Line, Lobby: entry.Record.Lobby, Err: err}
		}
	}
	b.jobs = append(b.jobs, job)
	if len(b.jobs) == verifyBatchSize {
		b.flush()
	}
	return nil
}

func (b *verifyBatch) flush() {
	var workers sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		workers.Go(func() {
			for i := range b.jobs {
				if job := &b.jobs[i]; job.lobby.number%cores == core {
					_ = job.run() // See add.
				}
			}
		})
	}
	workers.Wait()
	for _, job := range b.jobs {
		if job.done {
			b.checked(job.entry, job.difference)
		}
	}
	b.jobs = b.jobs[:0]
}
