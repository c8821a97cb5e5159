package protocol

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/projections"
)

// Position orders a viewer's notifications. Seq alone does not, since it starts again when the viewer joins again.
type Position struct {
	Revision domain.Revision
	Seq      uint64
}

// LastPosition comes after every notification.
var LastPosition = Position{Revision: math.MaxUint64, Seq: math.MaxUint64}

// PositionOf returns where a notification stands among its viewer's.
func PositionOf(n projections.Notification) Position {
	return Position{Revision: n.Revision, Seq: n.Seq}
}

// Before reports whether p is earlier than other.
func (p Position) Before(other Position) bool {
	return p.Revision < other.Revision || p.Revision == other.Revision && p.Seq < other.Seq
}

// Cursor is how far a watch has come. As text it is RECORD-REVISION-SEQ, or a revision that all is delivered up to.
type Cursor struct {
	Record       domain.Revision
	Notification Position
}

// CursorAt returns the cursor of a watch that has delivered everything up to a revision.
func CursorAt(revision domain.Revision) Cursor {
	return Cursor{Record: revision, Notification: Position{Revision: revision, Seq: LastPosition.Seq}}
}

// ParseCursor reads what [Cursor.Text] wrote. The error is an invalid_command refusal.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	parts := strings.SplitN(text, "-", 3)
	var numbers [3]uint64
	for i, part := range parts {
		var err error
		numbers[i], err = strconv.ParseUint(part, 10, 64)
		if err != nil || len(parts) == 2 {
			return Cursor{}, &domain.Refusal{Code: domain.CodeInvalidCommand, Message: strictjson.Quote(text) + " is neither a revision nor the cursor of a watch"}
		}
	}
	if len(parts) == 1 {
		return CursorAt(domain.Revision(numbers[0])), nil
	}
	return Cursor{Record: domain.Revision(numbers[0]), Notification: Position{Revision: domain.Revision(numbers[1]), Seq: numbers[2]}}, nil
}

// Clamp brings back a cursor that is ahead of its lobby, which would hide all that comes next.
func (c *Cursor) Clamp(head domain.Revision) {
	c.Record = min(c.Record, head)
	if c.Notification.Revision > head {
		c.Notification = CursorAt(head).Notification
	}
}

// Text writes the cursor, as a plain revision if that says all that the watch needs.
func (c Cursor) Text(withNotifications bool) string {
	if !withNotifications || c == CursorAt(c.Record) {
		return strconv.FormatUint(uint64(c.Record), 10)
	}
	return fmt.Sprintf("%d-%d-%d", c.Record, c.Notification.Revision, c.Notification.Seq)
}
