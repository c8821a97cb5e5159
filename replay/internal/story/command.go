// Package story tells what one record did, in sentences.
package story

import (
	"fmt"
	"strings"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/replay/internal/jsondiff"
	"github.com/muster/muster/replay/internal/words"
)

// Sender says who is behind a record: "timer", "server", or the player on whose behalf it was sent.
func Sender(c domain.StoredCommand) string {
	switch {
	case c.Type == domain.TickType:
		return "timer"
	case c.By != "":
		return string(c.By)
	}
	return "server"
}

// Command writes a command much as muster send takes it, such as "switch_team ana team=1", and a tick as
// what fell due.
func Command(c domain.StoredCommand) string {
	if c.Type == domain.TickType {
		return timer(c)
	}
	parts := []string{c.Type}
	if c.Player != "" {
		parts = append(parts, words.Word(c.Player))
	}
	encoded, _ := c.MarshalJSON() // A stored command is JSON already.
	for _, field := range jsondiff.Split(encoded) {
		switch field.Key {
		case "id", "type", "by", "source", "player":
		case "settings":
			for _, setting := range jsondiff.Split(field.Value) {
				parts = append(parts, words.Word(setting.Key)+"="+words.Value(setting.Value))
			}
		default:
			parts = append(parts, field.Key+"="+words.Value(field.Value))
		}
	}
	return strings.Join(parts, " ")
}

func timer(c domain.StoredCommand) string {
	switch c.Timer {
	case "grace":
		return fmt.Sprintf("%s's grace ran out", c.Player)
	case "deadline":
		return "the countdown reached zero"
	case "start":
		return "the start timer ran out"
	case "idle":
		return "the idle timeout ran out"
	case "expiry":
		return "the lobby's lifetime ran out"
	}
	return c.Timer
}

// Named returns the players whom a command names, and the one who sent it.
func Named(c domain.StoredCommand) []domain.PlayerID {
	named := []domain.PlayerID{c.Player, c.By}
	req, _ := c.Request() // A command that cannot be read names nobody else.
	var joins []domain.Join
	switch command := req.Command.(type) {
	case domain.SwapPlayers:
		named = append(named, command.With)
	case domain.JoinParty:
		joins = command.Players
	case domain.Create:
		joins = command.Players
	}
	for _, join := range joins {
		named = append(named, join.Player)
	}
	return named
}
