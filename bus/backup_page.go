package bus

import (
	"bytes"

	"github.com/klauspost/compress/gzip"

	"github.com/muster/muster/bus/internal/erasure"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/jsonout"
)

const (
	// backupPageBytes bounds a page once it is packed, so that it fits a message in base64.
	backupPageBytes = 512 << 10
	// backupPageText bounds the lines of a page, and so the time of one call.
	backupPageText = 8 << 20
)

// backupPage packs lines into one gzip member. Its writes go to a buffer, so they cannot fail.
type backupPage struct {
	erasures *erasure.List
	zip      *gzip.Writer
	packed   bytes.Buffer
	line     []byte
	// text counts the bytes of all lines, and unflushed of those that zip may still hold.
	text, unflushed int
}

func newBackupPage(erasures *erasure.List) *backupPage {
	p := &backupPage{erasures: erasures}
	p.zip = gzip.NewWriter(&p.packed)
	return p
}

func (p *backupPage) add(line backupLine) {
	line.FollowUps = p.erasures.FollowUps(store.Entry{Key: line.Aggregate, Data: line.Record, FollowUps: line.FollowUps})
	p.line = append(jsonout.Value(p.line[:0], line), '\n')
	_, _ = p.zip.Write(p.line)
	p.text, p.unflushed = p.text+len(p.line), p.unflushed+len(p.line)
}

// skip counts a mark as a line, since it takes as long to read.
func (p *backupPage) skip(mark store.Entry) {
	const usualLine = 500
	p.text += max(len(mark.Data), usualLine)
}

// hasRoom reports whether the page would take so many more bytes, even if they could not be packed.
func (p *backupPage) hasRoom(size int) bool {
	if p.text >= backupPageText {
		return false
	}
	if p.packed.Len()+p.unflushed+size <= backupPageBytes {
		return true
	}
	_ = p.zip.Flush()
	p.unflushed = 0
	return p.packed.Len()+size <= backupPageBytes*3/4 // A fuller page would be flushed every few lines.
}

func (p *backupPage) finish() []byte {
	_ = p.zip.Close()
	return p.packed.Bytes()
}
