package term

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-colorable"
	"github.com/rs/zerolog"

	"github.com/muster/muster/internal/plaintext"
)

// NewLogger writes lines for people to a terminal, and JSON to anything else.
func NewLogger(out io.Writer, level zerolog.Level) zerolog.Logger {
	if IsTerminal(out) {
		out = readableLog(colorable.NewColorable(out.(*os.File)))
	} else {
		out = escapedLog{out}
	}
	return zerolog.New(zerolog.SyncWriter(out)).Level(level).Hook(zerolog.HookFunc(stampLog))
}

// stampLog adds the time in milliseconds, without changing zerolog's format for the whole process.
func stampLog(e *zerolog.Event, _ zerolog.Level, _ string) {
	e.Str(zerolog.TimestampFieldName, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
}

func readableLog(out io.Writer) io.Writer {
	escaped := func(value any) string {
		if value == nil {
			return ""
		}
		return plaintext.Line(fmt.Sprintf("%s", value))
	}
	return zerolog.ConsoleWriter{
		Out: out, TimeFormat: time.TimeOnly,
		FormatMessage: escaped, FormatFieldValue: escaped, FormatErrFieldValue: escaped,
	}
}

// escapedLog escapes what JSON allows in a string but a terminal acts on, since a log is often shown on one.
type escapedLog struct{ out io.Writer }

func (l escapedLog) Write(line []byte) (int, error) {
	if _, err := io.WriteString(l.out, plaintext.Lines(string(line))); err != nil {
		return 0, err
	}
	return len(line), nil
}
