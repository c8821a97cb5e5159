package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// historyProgress shows how much of a store or a file has been read, once that has proved to take a while.
type historyProgress struct {
	total int64
	bytes bool // whether it counts those, or records

	out   io.Writer // nil: nothing is shown
	began time.Time
	done  int64
	bar   *progressbar.ProgressBar
}

const progressDelay = 200 * time.Millisecond

// showOn turns the bar on if w is a terminal.
func (p *historyProgress) showOn(w io.Writer) {
	if isTerminal(w) {
		p.out, p.began = w, time.Now()
	}
}

func (p *historyProgress) add(n int) {
	if p.done += int64(n); p.out == nil || p.total <= 0 || time.Since(p.began) < progressDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription("reading"), progressbar.OptionShowCount(),
			progressbar.OptionShowBytes(p.bytes), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(min(p.done, p.total)) // The work goes on whether or not the bar can be drawn.
}

// Write counts the bytes of a file.
func (p *historyProgress) Write(data []byte) (int, error) {
	p.add(len(data))
	return len(data), nil
}

// clear makes way for a line of text. The bar comes back with the next advance.
func (p *historyProgress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear() // As in add.
	}
}
