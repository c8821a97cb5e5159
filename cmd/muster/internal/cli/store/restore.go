package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/cmd/muster/internal/cli/serve"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/internal/dial"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/plaintext"
)

// Restore is muster restore.
type Restore struct {
	File     string `arg:"" help:"A file that muster backup wrote, or - for standard input."`
	Replicas int    `group:"Store" placeholder:"N" help:"Copies of the store, with --nats (default: 3 on a cluster, else 1)."`
	location
}

// Help is the longer text of --help.
func (*Restore) Help() string {
	return `The store must have no records and no running service. By default it is the folder ./muster-data.

Examples:

	muster restore lobbies.backup --data new-data
	muster restore lobbies.backup --nats nats://service@nats-1:4222`
}

// Run reads the backup into the store.
func (c *Restore) Run(ctx context.Context, std *term.Streams, line *kong.Context) error {
	if err := c.check(line); err != nil {
		return err
	}
	in, progress := std.In, &term.Progress{Bytes: true}
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return fmt.Errorf("cannot read %q: %w", c.File, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil {
			progress.Total = info.Size()
		}
		progress.ShowOn(std.Err)
		in = io.TeeReader(file, progress)
	}
	records, err := c.restore(ctx, bufio.NewReader(in), term.NewLogger(std.Err, zerolog.InfoLevel))
	progress.Clear()
	if err != nil {
		return err
	}
	if c.JSON {
		return term.PrintJSON(std.Out, jsonout.Value(nil, map[string]any{"ok": true, "records": records}))
	}
	fmt.Fprintf(std.Out, "Restored %s to %s.\n", term.Count(records, "record", "records"), plaintext.Line(cmp.Or(c.Data, dial.Redact(c.NATS))))
	return nil
}

func (c *Restore) check(line *kong.Context) error {
	if err := c.chooseStore(line); err != nil {
		return err
	}
	if err := serve.CheckReplicas(c.Replicas, c.NATS); err != nil {
		return term.Usage(err)
	}
	return nil
}

func (c *Restore) restore(ctx context.Context, backup *bufio.Reader, log zerolog.Logger) (records int, err error) {
	if err := c.checkFormat(backup); err != nil {
		return 0, err
	}
	err = c.withStore(ctx, func(conn *nats.Conn, cfg bus.Config) (err error) {
		cfg.Replicas, cfg.Log = c.Replicas, log
		records, err = bus.Restore(ctx, conn, cfg, backup)
		return err
	})
	if err == nil && c.Data != "" {
		err = syncTree(c.Data)
	}
	return records, err
}

// checkFormat says what a file is if it is not a backup, before a data folder is made for it.
func (c *Restore) checkFormat(backup *bufio.Reader) error {
	head, err := backup.Peek(256)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("cannot read %q: %w", c.File, cmp.Or(errors.Unwrap(err), err))
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil
	case bytes.Contains(head, []byte(`"muster_backup"`)):
		return fmt.Errorf("%q is a backup that has been unpacked: pack it again with gzip", c.File)
	case bytes.Contains(head, []byte(`"revision"`)):
		return fmt.Errorf("%q is an export, which muster replay reads: a restore needs a file that muster backup wrote", c.File)
	}
	return fmt.Errorf("%q is not a file that muster backup wrote", c.File)
}
