package term

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rs/zerolog"
)

const hostileLogText = "a\x1b]0;title\a\nforged\u009b\u202e"

func TestUsersTextStaysTextInATerminalsLog(t *testing.T) {
	var out strings.Builder
	log := zerolog.New(readableLog(&out))
	log.Warn().Str("player", hostileLogText).Strs("all", []string{hostileLogText}).Int("count", 3).Bool("bot", true).
		Err(errors.New(hostileLogText)).Msg(hostileLogText)
	got := strings.TrimSuffix(out.String(), "\n")
	if strings.ContainsAny(got, "\a\n\u009b\u202e") || strings.Contains(got, "\x1b]") || strings.Contains(got, "%!") || strings.Count(got, "forged") != 4 {
		t.Errorf("got %q", got)
	}
}

func TestALogThatIsNotATerminalIsJSON(t *testing.T) {
	var out strings.Builder
	log := NewLogger(&out, zerolog.WarnLevel)
	log.Info().Msg("below the level")
	log.Warn().Str("player", hostileLogText).Msg("refused")
	var line map[string]string
	if err := json.Unmarshal([]byte(out.String()), &line); err != nil {
		t.Fatal(err)
	}
	if line["player"] != hostileLogText || line["time"] == "" || strings.ContainsAny(out.String(), "\x1b\u009b\u202e") {
		t.Errorf("got %q", &out)
	}
}
