package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	byteOrderMark = "\ufeff"
	dosEndOfFile  = "\x1a"
	longestMark   = 4
	sampleBytes   = 4096
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

	// UTF-32 comes first because its little-endian mark begins with that of UTF-16.
	marks = []struct {
		bytes string
		wide  encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", utf16LE},
		{"\xfe\xff", utf16BE},
		{byteOrderMark, nil},
	}
)

// sniff returns the encoding of a file that begins with head, nil if its units are single bytes,
// and the length of its byte order mark. Without a mark, UTF-16 shows in the zero half of each
// ASCII character.
func sniff(head []byte) (wide encoding.Encoding, mark int) {
	for _, m := range marks {
		if bytes.HasPrefix(head, []byte(m.bytes)) {
			return m.wide, len(m.bytes)
		}
	}
	head = head[:min(len(head), sampleBytes)]
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] != 0 && head[i+1] == 0:
			little++
		case head[i] == 0 && head[i+1] != 0:
			big++
		}
	}
	switch {
	case max(little, big)*8 <= len(head): // Up to a quarter of the units.
		return nil, 0
	case little > big:
		return utf16LE, 0
	default:
		return utf16BE, 0
	}
}

func toUTF8(data []byte) ([]byte, error) {
	wide, mark := sniff(data)
	data = data[mark:]
	switch {
	case wide != nil:
		return fromWide(wide, data)
	case utf8.Valid(data):
		return data, nil
	}
	firstBad, partlyUTF8 := survey(data)
	if (mark > 0 || partlyUTF8) && bytes.IndexByte(data, 0) < 0 {
		return nil, fmt.Errorf("line %d is not UTF-8, although the rest of the file is: retype it and save the file as UTF-8",
			lineAt(data, firstBad))
	}
	text, err := charmap.Windows1252.NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("reading Windows-1252: %w", err)
	}
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 && bytes.IndexByte(text, 0) < 0 {
		return nil, fmt.Errorf("line %d is neither UTF-8 nor Windows-1252: save the file as UTF-8", lineAt(text, at))
	}
	return text, nil
}

func fromWide(wide encoding.Encoding, data []byte) ([]byte, error) {
	text, err := wide.NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("reading UTF-16 or UTF-32: %w", err)
	}
	if !bytes.ContainsRune(text, utf8.RuneError) {
		return text, nil
	}
	// The decoder writes U+FFFD for damage, but a file may also hold that character.
	if again, err := wide.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data) {
		return nil, errors.New("the text is UTF-16 or UTF-32, but is cut short or damaged")
	}
	return text, nil
}

// survey finds the first byte that is not UTF-8, and says whether other parts clearly are. A few
// Windows-1252 pairs, such as ß“, are valid UTF-8 by chance; those that stand for Latin-1 letters
// (Ã¶) and longer sequences are not typed by anyone.
func survey(data []byte) (firstBad int, partlyUTF8 bool) {
	var good, bad int
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		switch {
		case size > 1:
			good++
			partlyUTF8 = partlyUTF8 || size > 2 || r <= 0xff
		case r == utf8.RuneError:
			if bad == 0 {
				firstBad = at
			}
			bad++
		}
		at += size
	}
	return firstBad, partlyUTF8 || good > bad
}
