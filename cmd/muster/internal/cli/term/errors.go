package term

import (
	"errors"
	"fmt"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
)

// ErrReported ends a command with status 1, once the command has printed why.
var ErrReported = errors.New("reported")

type usageError struct{ error }

// Usage marks an error as wrong usage, which ends a command with status 2.
func Usage(err error) error { return usageError{err} }

// Usagef formats an error of wrong usage.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// IsUsage reports whether an error is one of wrong usage.
func IsUsage(err error) bool { return errors.As(err, &usageError{}) }

// Warn prints an error that does not end the command.
func (std *Streams) Warn(err error) { fmt.Fprintln(std.Err, "muster:", plaintext.Line(err.Error())) }

// PrintReply prints a reply of the service as it is. A refusal ends the command with status 1.
func (std *Streams) PrintReply(reply []byte, refusal error) error {
	if reply == nil {
		return refusal
	}
	if err := PrintJSON(std.Out, reply); err != nil || refusal == nil {
		return err
	}
	return ErrReported
}

// RefusalReply has the shape of the service's reply to a request that it refuses.
type RefusalReply struct {
	OK       bool            `json:"ok"`
	Error    *domain.Refusal `json:"error"`
	Warnings []string        `json:"warnings,omitempty"`
}

// ReportRefusal returns the error with which a command ends. With asJSON it prints a refusal as a [RefusalReply].
func (std *Streams) ReportRefusal(asJSON bool, err error) error {
	refusal, refused := errors.AsType[*domain.Refusal](err)
	switch {
	case !refused:
		return err
	case !asJSON:
		return errors.New(plaintext.Line(err.Error()))
	}
	if err := PrintValue(std.Out, RefusalReply{Error: refusal}); err != nil {
		return err
	}
	return ErrReported
}
