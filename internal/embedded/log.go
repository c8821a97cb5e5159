package embedded

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/muster/muster/internal/access"
)

const redacted = "[redacted]"

// echoed matches where the engine starts to repeat what a client sent: the user
// of a failed sign-in, or a line it could not parse. Either may hold all or part
// of a secret, also a mistyped one, so the rest of the line is left out.
var echoed = regexp.MustCompile(`(?s)(authentication error| parser ERROR|maximum control line exceeded|Parse Error).*`)

// clientLine matches the lines that are about one client's connection.
var clientLine = regexp.MustCompile(` - cid:\d+`)

// engineLog is the engine's server.Logger.
type engineLog struct {
	log zerolog.Logger
	// clients is rationed, so that a noisy client can neither fill the log nor
	// crowd out an error of the store.
	clients zerolog.Logger
	secret  string
	tokens  *access.Keyring
	fatal   atomic.Pointer[string] // the first fatal error
}

func newEngineLog(log zerolog.Logger, secret string, tokens *access.Keyring) *engineLog {
	return &engineLog{
		log:     log,
		clients: log.Sample(&zerolog.BurstSampler{Burst: 20, Period: time.Second}),
		secret:  secret,
		tokens:  tokens,
	}
}

func (l *engineLog) clean(line string) string {
	line = strings.ReplaceAll(echoed.ReplaceAllString(line, "$1"), l.secret, redacted)
	return l.tokens.Redact(line, redacted)
}

// write keeps the engine's words in a field, where a terminal log quotes them:
// they can hold a client's name or subject.
func (l *engineLog) write(level zerolog.Level, line string) {
	if clientLine.MatchString(line) {
		l.clients.Warn().Str("detail", l.clean(line)).Msg("NATS client")
		return
	}
	l.log.WithLevel(level).Str("detail", l.clean(line)).Msg("NATS server")
}

// Fatalf keeps the error for Start to return. The engine calls it only while starting.
func (l *engineLog) Fatalf(format string, v ...any) {
	line := l.clean(fmt.Sprintf(format, v...))
	l.fatal.CompareAndSwap(nil, &line)
}

func (l *engineLog) Errorf(format string, v ...any) {
	l.write(zerolog.ErrorLevel, fmt.Sprintf(format, v...))
}

func (l *engineLog) Warnf(format string, v ...any) {
	l.write(zerolog.WarnLevel, fmt.Sprintf(format, v...))
}

// Noticef passes on the one notice that an operator needs: a client was cut off.
func (l *engineLog) Noticef(format string, v ...any) {
	if strings.Contains(format, "Slow Consumer Detected") || strings.Contains(format, "WriteDeadline") {
		l.Warnf(format, v...)
	}
}

func (*engineLog) Debugf(string, ...any) {}
func (*engineLog) Tracef(string, ...any) {}
