package textfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/muster/muster/internal/textfile"
)

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryUnicodeEncodingAndLineEndGivesTheSameText(t *testing.T) {
	encodings := map[string]func(string) string{
		"UTF-8":     func(text string) string { return text },
		"UTF-16 LE": func(text string) string { return wide(binary.LittleEndian, text) },
		"UTF-16 BE": func(text string) string { return wide(binary.BigEndian, text) },
	}
	for _, want := range []string{"", "a", "a\n", strings.Repeat("id,name\n\n1,Mörser 板 🎮 \ufffd\n", 999)} {
		for name, encode := range encodings {
			for _, mark := range []string{"", "\ufeff"} {
				for _, end := range []string{"\n", "\r\n", "\r"} {
					data := encode(mark + strings.ReplaceAll(want, "\n", end))
					if got, err := textfile.Decode([]byte(data)); err != nil || string(got) != want {
						t.Errorf("Decode of %s, mark %q, end %q = %.30q, %v; want %.30q", name, mark, end, got, err, want)
					}
					if mark == "" && name != "UTF-8" {
						continue // A stream needs the mark.
					}
					for _, stream := range []io.Reader{strings.NewReader(data), iotest.OneByteReader(strings.NewReader(data))} {
						if got, err := io.ReadAll(textfile.NewReader(stream)); err != nil || string(got) != want {
							t.Errorf("stream of %s, mark %q, end %q = %.30q, %v; want %.30q", name, mark, end, got, err, want)
						}
					}
				}
			}
		}
	}
}

func TestDecodeReadsRarerFiles(t *testing.T) {
	for data, want := range map[string]string{
		"M\xf6rser \x80\r\n": "Mörser €\n",
		"\x84Gro\xdf\x93":    "„Groß“",
		wide(binary.LittleEndian, "角色表\nid,index"): "角色表\nid,index",
	} {
		if got, err := textfile.Decode([]byte(data)); err != nil || string(got) != want {
			t.Errorf("Decode(%q) = %q, %v; want %q", data, got, err, want)
		}
	}
}

func TestDecodeNamesWhyItRefuses(t *testing.T) {
	for data, want := range map[string]string{
		"PK\x03\x04\x14\x00and the rest": "workbook",
		"id,index\r\nwarden\x00,0\n":     "line 2 has a NUL",
	} {
		if _, err := textfile.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) = %v; want an error with %q", data, err, want)
		}
	}
}

func TestAStreamPassesOnItsReadersError(t *testing.T) {
	for _, text := range []string{"abc", "a longer line"} {
		got, err := io.ReadAll(textfile.NewReader(iotest.TimeoutReader(strings.NewReader(text))))
		if string(got) != text || !errors.Is(err, iotest.ErrTimeout) {
			t.Errorf("got %q, %v; want %q and the time-out", got, err, text)
		}
	}
}

func TestAStreamLeavesBadBytesForItsParser(t *testing.T) {
	got, err := io.ReadAll(textfile.NewReader(strings.NewReader("M\xf6rser")))
	if err != nil || !bytes.Equal(got, []byte("M\xf6rser")) {
		t.Errorf("got %q, %v", got, err)
	}
}
