package client

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/strictjson"
)

// place orders a viewer's notifications. Seq alone does not, since it starts again when the viewer joins again.
type place struct {
	revision domain.Revision
	seq      uint64
}

var lastPlace = place{revision: math.MaxUint64, seq: math.MaxUint64}

func (p place) before(other place) bool {
	return p.revision < other.revision || p.revision == other.revision && p.seq < other.seq
}

// cursor is how far a watch has come. As text it is RECORD-REVISION-SEQ, or a revision that all is delivered up to.
type cursor struct {
	record       domain.Revision
	notification place
}

func cursorAt(revision domain.Revision) cursor {
	return cursor{record: revision, notification: place{revision: revision, seq: lastPlace.seq}}
}

func parseCursor(text string) (cursor, error) {
	if text == "" {
		return cursor{}, nil
	}
	parts := strings.SplitN(text, "-", 3)
	var numbers [3]uint64
	for i, part := range parts {
		var err error
		if numbers[i], err = strconv.ParseUint(part, 10, 64); err != nil || len(parts) == 2 {
			return cursor{}, refuse(domain.CodeInvalidCommand, "%s is neither a revision nor the cursor of a watch", strictjson.Quote(text))
		}
	}
	if len(parts) == 1 {
		return cursorAt(domain.Revision(numbers[0])), nil
	}
	return cursor{record: domain.Revision(numbers[0]), notification: place{revision: domain.Revision(numbers[1]), seq: numbers[2]}}, nil
}

// clamp brings back a cursor that is ahead of its lobby, which would hide all that comes next.
func (c *cursor) clamp(head domain.Revision) {
	c.record = min(c.record, head)
	if c.notification.revision > head {
		c.notification = cursorAt(head).notification
	}
}

func (c cursor) text(withNotifications bool) string {
	if !withNotifications || c == cursorAt(c.record) {
		return strconv.FormatUint(uint64(c.record), 10)
	}
	return fmt.Sprintf("%d-%d-%d", c.record, c.notification.revision, c.notification.seq)
}
