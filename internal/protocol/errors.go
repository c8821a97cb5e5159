package protocol

import (
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// ErrorOf returns a refusal as a reply carries it.
func ErrorOf(refusal *domain.Refusal) *wire.Error {
	e := &wire.Error{Code: string(refusal.Code), Message: refusal.Message}
	if refusal.Details != "" {
		e.Details = []byte(refusal.Details)
	}
	return e
}

// RefusalOf returns the refusal that a reply carries.
func RefusalOf(e *wire.Error) *domain.Refusal {
	return &domain.Refusal{Code: domain.Code(e.Code), Message: e.Message, Details: domain.RawJSON(e.Details)}
}
