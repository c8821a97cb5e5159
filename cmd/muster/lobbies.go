package main

import (
	"errors"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
)

type lobbyCommands struct {
	Send    sendCommand     `cmd:"" help:"Send a command to a lobby."`
	Get     getCommand      `cmd:"" help:"Print a view of a lobby."`
	Watch   watchCommand    `cmd:"" help:"Follow a lobby until it closes."`
	List    listCommand     `cmd:"" help:"List the live lobbies, or find one by its code."`
	Catalog catalogCommands `cmd:"" help:"Check, load and query catalogs."`
	Version versionCommand  `cmd:"" help:"Print this program's version."`
}

// printReply prints a reply of the service as it is. A refusal ends the command with status 1.
func printReply(term *terminal, reply []byte, refusal error) error {
	if reply == nil {
		return refusal
	}
	if err := printJSON(term.out, reply); err != nil || refusal == nil {
		return err
	}
	return errReported
}

// refusalReply has the shape of the service's reply to a request that it refuses.
type refusalReply struct {
	OK       bool            `json:"ok"`
	Error    *domain.Refusal `json:"error"`
	Warnings []string        `json:"warnings,omitempty"`
}

// reportRefusal ends a command that has no reply to print. Under --json a refusal is printed as if it were one.
func reportRefusal(term *terminal, asJSON bool, err error) error {
	refusal, refused := errors.AsType[*domain.Refusal](err)
	switch {
	case !refused:
		return err
	case !asJSON:
		return errors.New(plaintext.Line(err.Error()))
	}
	if err := printValue(term.out, refusalReply{Error: refusal}); err != nil {
		return err
	}
	return errReported
}
