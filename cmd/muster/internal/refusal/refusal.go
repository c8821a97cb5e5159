// Package refusal makes and recognizes the protocol's refusals, for the parts of a process that answer callers themselves.
package refusal

import (
	"errors"
	"fmt"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/wire"
)

// New returns a [domain.Refusal].
func New(code domain.Code, format string, args ...any) error {
	return &domain.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Code returns the code of the refusal in err, or "" if it holds none.
func Code(err error) domain.Code {
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

// Of returns the refusal in err. Any other error becomes unavailable, without its text, which can name files and servers.
func Of(err error) *domain.Refusal {
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		return refusal
	}
	return &domain.Refusal{Code: domain.CodeUnavailable, Message: "the gateway could not reach the service"}
}

// Decode reads a request's body strictly. Its error is an invalid_command refusal.
func Decode[Request any](body []byte) (Request, error) {
	var req Request
	if err := strictjson.Unmarshal(body, &req); err != nil {
		return req, New(domain.CodeInvalidCommand, "%v", err)
	}
	return req, nil
}

// Reply returns the protocol's reply: the refusal for err or, if err is nil, ok with the members of the struct body.
func Reply(body any, err error) []byte {
	if err != nil {
		return jsonout.Value(nil, struct {
			OK    bool            `json:"ok"`
			Error *domain.Refusal `json:"error"`
		}{Error: Of(err)})
	}
	return jsonout.Value(nil, jsonout.Join(wire.Status{OK: true}, body))
}
