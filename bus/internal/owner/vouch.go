package owner

import (
	"strconv"

	"github.com/muster/muster/bus/internal/digests"
	"github.com/muster/muster/bus/internal/store"
)

// An owner vouches for a record that it saw stored under a good lease. Any later owner of the lobby finds that record
// when it recovers, so no follower has to read it. That is what keeps a worker's work to its own share of the log.

// VouchedSubjects returns the wildcard subject of the digests in which workers vouch for records.
func (o *Owner) VouchedSubjects() string { return o.Namespace.Own("stored.*") }

func (o *Owner) vouchedSubject(stream int) string {
	return o.Namespace.Own("stored." + strconv.Itoa(stream))
}

func (b *bucket) vouch(at store.Sequence) {
	if o := b.owner; !o.Alone && o.LeasedNow() && !b.forfeited() {
		o.Digests.Add(o.vouched[b.stream], uint64(at))
	}
}

// ReceiveVouched takes a digest from one of [Owner.VouchedSubjects].
func (o *Owner) ReceiveVouched(subject string, sequences []byte) {
	for stream, its := range o.vouched {
		if its != subject {
			continue
		}
		for at := range digests.Numbers(sequences) {
			stream.Spare(store.Sequence(at))
		}
	}
}
