// Package textfile reads text as people save it, and hands it on as UTF-8 with LF line ends and no
// byte order mark. Every line keeps its number.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"
)

// Decode converts a whole file: UTF-8, UTF-16 or UTF-32 with a byte order mark, UTF-8 or UTF-16
// without one, or else Windows-1252. It refuses binary data, damaged text and a mix of encodings.
// It does not change data, but the result may share its memory.
func Decode(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("this is a workbook or an archive, not text: save it as CSV or unpack it")
	}
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, fmt.Errorf("line %d has a NUL byte: this is not a text file", lineAt(text, at))
	}
	text = bytes.TrimLeft(text, byteOrderMark)
	text = bytes.TrimSuffix(text, []byte(dosEndOfFile))
	if bytes.IndexByte(text, '\r') < 0 {
		return text, nil
	}
	text, _, err = transform.Bytes(&lineEnds{}, text)
	if err != nil {
		return nil, fmt.Errorf("converting line ends: %w", err)
	}
	return text, nil
}

// NewReader converts a stream of any length in constant memory. It knows the Unicode encodings of
// [Decode]. Windows-1252 can be told only from a whole file, so bytes that are not UTF-8 pass
// through for the caller's parser to refuse. Nothing is read from r before the first Read.
func NewReader(r io.Reader) io.Reader {
	return &reader{raw: r}
}

type reader struct {
	raw  io.Reader
	text io.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	if r.text == nil {
		r.text = open(r.raw)
	}
	return r.text.Read(p) //nolint:wrapcheck // io.EOF must reach the caller as it is.
}

// open chooses the encoding from the bytes that are at hand, so a slow pipe is not kept waiting.
func open(raw io.Reader) io.Reader {
	buffered := bufio.NewReader(raw)
	var source io.Reader = buffered
	head, err := buffered.Peek(longestMark)
	if err != nil {
		source = io.MultiReader(io.LimitReader(buffered, int64(len(head))), failing{err})
	}
	head, _ = buffered.Peek(buffered.Buffered())
	wide, mark := sniff(head)
	_, _ = io.CopyN(io.Discard, source, int64(mark)) // The mark is in the buffer.
	if wide != nil {
		source = transform.NewReader(source, wide.NewDecoder())
	}
	return transform.NewReader(source, &lineEnds{})
}

// failing repeats the error that ended a stream, which a bufio.Reader reports only once.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// lineEnds turns CRLF and CR into LF.
type lineEnds struct{ afterCR bool }

func (l *lineEnds) Reset() { l.afterCR = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		b := src[read]
		if b == '\n' && l.afterCR {
			l.afterCR = false
			continue
		}
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		if l.afterCR = b == '\r'; l.afterCR {
			b = '\n'
		}
		dst[written] = b
		written++
	}
	return written, read, nil
}

// lineAt numbers the line that holds text[offset], whatever its line ends are.
func lineAt(text []byte, offset int) int {
	before := text[:offset]
	return 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
}
