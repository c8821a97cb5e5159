// Package textfile turns text as people save it into UTF-8 with no byte order mark.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader converts a stream that is UTF-8, or UTF-16 with a byte order mark, and ends its lines with LF.
// Bytes that are not UTF-8 pass through for the caller's parser to refuse.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), &lineEnds{}))
}

// Unicode converts data that is UTF-8 or UTF-16, with or without a byte order mark.
func Unicode(data []byte) []byte { return convert(data, encoding.Nop) }

// Decode converts a catalog or a scenario, which may also be Windows-1252, and ends its lines with LF.
func Decode(data []byte) ([]byte, error) {
	narrow := encoding.Nop
	if !utf8.Valid(data) {
		narrow = charmap.Windows1252
	}
	text, _, _ := transform.Bytes(&lineEnds{}, convert(data, narrow)) // lineEnds accepts any bytes.
	if before, _, binary := bytes.Cut(text, []byte{0}); binary {
		line := 1 + bytes.Count(before, []byte("\n"))
		return nil, fmt.Errorf("line %d has a NUL byte, so this is not a text file: save a workbook as CSV, and text as UTF-8", line)
	}
	return text, nil
}

// convert follows a byte order mark. Without one, data is UTF-16 if over a quarter of its pairs of bytes have a
// zero on the same side, as ASCII characters do there. Otherwise it is in the fallback encoding.
func convert(data []byte, fallback encoding.Encoding) []byte {
	var zeros [2]int
	for i, b := range data[:min(len(data), 4096)] {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if 8*max(zeros[0], zeros[1]) > min(len(data), 4096) {
		fallback = unicode.UTF16(unicode.Endianness(zeros[1] > zeros[0]), unicode.IgnoreBOM)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), data) // Damage becomes U+FFFD, not an error.
	return text
}

// lineEnds turns CRLF and CR into LF.
type lineEnds struct{ afterCR bool }

func (l *lineEnds) Reset() { l.afterCR = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for at, b := range src {
		switch {
		case written == len(dst):
			return written, at, transform.ErrShortDst
		case b == '\r':
			dst[written], written = '\n', written+1
		case b != '\n' || !l.afterCR:
			dst[written], written = b, written+1
		}
		l.afterCR = b == '\r'
	}
	return written, len(src), nil
}
