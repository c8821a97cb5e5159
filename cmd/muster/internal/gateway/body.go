package gateway

import (
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/textfile"
)

// readBody returns a body as UTF-8 without a byte order mark. It ignores the content type, since curl and
// several engines call every body a form.
func readBody(w http.ResponseWriter, r *http.Request, limit int) ([]byte, error) {
	tooLarge := func() error {
		return refuse(domain.CodeTooLarge, "the body is larger than the limit of %s", humanize.IBytes(uint64(limit)))
	}
	// The limit is on the text, which takes twice the room as UTF-16.
	sentLimit := 2*int64(limit) + 2
	if r.ContentLength > sentLimit {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(textfile.NewReader(http.MaxBytesReader(w, r.Body, sentLimit)), int64(limit)+1))
	_, overflowed := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overflowed || len(body) > limit:
		return nil, tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(domain.CodeInvalidCommand, "the body did not arrive in time")
	case err != nil:
		return nil, refuse(domain.CodeInvalidCommand, "the body cannot be read: %v", err)
	}
	return body, nil
}
