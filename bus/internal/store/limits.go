package store

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// limitKey names a stream's limit in its metadata. The stream's own max_bytes does not say: it is absent when
	// the limit comes from the server or the account, and it is higher once it has grown to let lobbies close.
	limitKey = "muster_limit"
	// logShare is how much the log may take of the room that NATS has for the store. The rest is for the key-value
	// stores, and for lobbies that close when the log is full.
	logShare = 0.7
	// On an account that requires sizes, a new stream has newStreamSize. Each key-value store but the leases then gets
	// keysShare of the room, up to maxKeysSize. Below newStreamSize the engine would choose tiny blocks.
	newStreamSize = 132 << 10
	keysShare     = 0.06
	maxKeysSize   = 4 << 30

	longestClaim = 24 * time.Hour
)

func claimLifetime(retention time.Duration) time.Duration { return min(retention, longestClaim) }

// accountLimits returns what the account allows a stream with so many replicas.
func (s *Store) accountLimits(replicas int) jetstream.AccountLimits {
	if tier, tiered := s.account.Tiers["R"+strconv.Itoa(replicas)]; tiered {
		return tier.Limits
	}
	return s.account.Limits
}

// firstSize returns a new stream's max_bytes. A size reserves room that other users of the server then lack, so
// it is -1 unless the account requires one.
func (s *Store) firstSize(replicas int) int64 {
	if s.accountLimits(replicas).MaxBytesRequired {
		return newStreamSize
	}
	return -1
}

// SetLimits gives the store its retention and its limit. The limit is the lower of maxBytes, unless that is 0, and
// the log's share of the room that NATS has.
func (s *Store) SetLimits(ctx context.Context, retention time.Duration, maxBytes int64) error {
	room, err := s.room(ctx)
	if err != nil {
		return classify(err)
	}
	account, streams := s.accountLimits(s.Meta.copies), int64(len(s.streams))
	limit := max(int64(logShare*float64(room))/streams, 1)
	if account.StoreMaxStreamBytes > 0 {
		limit = min(limit, int64(logShare*float64(account.StoreMaxStreamBytes)))
	}
	size := int64(-1)
	if maxBytes > 0 {
		size = max(maxBytes/streams, 1)
		if size > limit {
			s.cfg.Log.Warn().Int64("limit", limit*streams).Msg("NATS has too little room for --max-store, so the log has a lower limit")
		}
		limit = min(limit, size)
	}
	if account.MaxBytesRequired && maxBytes <= room {
		size = limit
	}
	for _, stream := range s.streams {
		if err := stream.checkNewLimit(ctx, maxBytes); err != nil {
			return err
		}
	}
	for _, stream := range s.streams {
		if err := stream.setLimits(ctx, retention, limit, size); err != nil {
			return classify(err)
		}
	}
	return classify(s.setKeyLimits(ctx, retention, room))
}

// checkNewLimit refuses to lower the limit below what the stream holds.
func (s *Stream) checkNewLimit(ctx context.Context, maxBytes int64) error {
	info, err := s.refresh(ctx)
	if err != nil {
		return err
	}
	streams, used, old := int64(len(s.store.streams)), int64(info.State.Bytes)-s.paddingIn(info), limitOf(info.Config)
	if share := maxBytes / streams; maxBytes > 0 && share < used && (old == 0 || share < old) {
		return permanentf("--max-store is %d bytes, but the log already needs %d: a lower limit would discard records", maxBytes, used*streams)
	}
	return nil
}

func (s *Stream) setLimits(ctx context.Context, retention time.Duration, limit, size int64) error {
	if size > 0 {
		size += s.reading.Load().padding
	}
	err := s.store.update(ctx, s.name, func(config *jetstream.StreamConfig, used int64) {
		config.MaxAge, config.Metadata[limitKey] = retention, strconv.FormatInt(limit, 10)
		switch {
		case size < 0 || size >= used:
			config.MaxBytes = size
		case config.MaxBytes < used: // The engine would discard records to fit a size below what it holds.
			config.MaxBytes = used + newStreamSize
		}
	})
	if err == nil {
		_, err = s.refresh(ctx)
	}
	return err
}

// setKeyLimits makes claims follow the retention. Where the key-value stores need sizes, it raises those.
func (s *Store) setKeyLimits(ctx context.Context, retention time.Duration, room int64) error {
	account := s.accountLimits(s.Meta.copies)
	size := min(int64(keysShare*float64(room)), maxKeysSize)
	if account.StoreMaxStreamBytes > 0 {
		size = min(size, account.StoreMaxStreamBytes)
	}
	for _, k := range s.KVs() {
		if k.life == passing {
			continue
		}
		err := s.update(ctx, k.stream, func(config *jetstream.StreamConfig, used int64) {
			if account.MaxBytesRequired || config.MaxBytes > 0 {
				config.MaxBytes = max(config.MaxBytes, size, used)
			}
			if k.life == expiring {
				config.MaxAge = claimLifetime(retention)
				config.Duplicates = min(config.Duplicates, config.MaxAge)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// update changes a stream's limits, and sends nothing if they stay the same.
func (s *Store) update(ctx context.Context, stream string, change func(config *jetstream.StreamConfig, used int64)) error {
	info, err := s.info(ctx, stream, infoQuery{})
	if err != nil {
		return err
	}
	old, config := info.Config, info.Config
	config.Metadata = map[string]string{}
	maps.Copy(config.Metadata, old.Metadata)
	change(&config, int64(info.State.Bytes))
	if config.MaxAge == old.MaxAge && config.MaxBytes == old.MaxBytes && config.AllowAtomicPublish == old.AllowAtomicPublish &&
		maps.Equal(config.Metadata, old.Metadata) {
		return nil
	}
	if _, err := s.js.UpdateStream(ctx, config); err != nil {
		return fmt.Errorf("setting the limits of %s: %w", stream, err)
	}
	return nil
}

// limitOf returns a stream's limit, or 0 if it has none.
func limitOf(config jetstream.StreamConfig) int64 {
	limit, err := strconv.ParseInt(config.Metadata[limitKey], 10, 64)
	if err != nil || config.MaxBytes > 0 && config.MaxBytes < limit { // The first release sets max_bytes alone.
		return max(config.MaxBytes, 0)
	}
	return limit
}

// room returns how many bytes one replica of the whole store may take: what the account and the server allow, less
// what other streams have reserved.
func (s *Store) room(ctx context.Context) (int64, error) {
	before, err := s.reserved(ctx)
	if err != nil {
		return 0, err
	}
	free, err := s.unreserved(ctx)
	if err != nil {
		return 0, err
	}
	after, err := s.reserved(ctx)
	if err == nil && after != before {
		err = fmt.Errorf("another worker is setting the limits of %s", s.namespace)
	}
	return free + before, err
}

// reserved returns the sum of the sizes of the store's streams, apart from the leases.
func (s *Store) reserved(ctx context.Context) (sum int64, err error) {
	var names []string
	for _, k := range s.KVs() {
		if k != s.Leases {
			names = append(names, k.stream)
		}
	}
	for _, stream := range s.streams {
		names = append(names, stream.name)
	}
	for _, name := range names {
		info, err := s.info(ctx, name, infoQuery{})
		if err != nil {
			return 0, err
		}
		sum += max(info.Config.MaxBytes, 0)
	}
	return sum, nil
}

// unreserved returns the largest size that NATS would give the leases' stream. A server tells its own limit only to
// the system account, so the size is found by bisection. Each trial is an update that cannot succeed, because it
// takes another stream's subjects. The server checks the size first, so its refusal says whether the size fits.
func (s *Store) unreserved(ctx context.Context) (int64, error) {
	info, err := s.info(ctx, s.Leases.stream, infoQuery{})
	if err != nil {
		return 0, err
	}
	account := s.accountLimits(s.Meta.copies)
	trial := info.Config
	trial.Subjects = append(trial.Subjects, s.Meta.prefix+">")
	fits, tooLarge := int64(1), int64(1)<<50
	for tooLarge-fits > max(fits/1000, 1) {
		trial.MaxBytes = max(int64(math.Sqrt(float64(fits))*math.Sqrt(float64(tooLarge))), fits+1)
		_, err := ask[struct{}](ctx, s, "STREAM.UPDATE."+trial.Name, trial)
		switch codeOf(err) {
		case codeSubjectsOverlap:
			fits = trial.MaxBytes
		case codeNoStorage:
			tooLarge = trial.MaxBytes
		case codeStreamTooLarge:
			return s.unreservedInAccount(account), nil
		default:
			return 0, fmt.Errorf("asking how much room NATS has: %w", err)
		}
	}
	return fits, nil
}

// unreservedInAccount stands in for [Store.unreserved] on an account that limits the size of one stream, and so
// refuses the larger trials for that reason.
func (s *Store) unreservedInAccount(limits jetstream.AccountLimits) int64 {
	if limits.MaxStore < 0 {
		return limits.StoreMaxStreamBytes * int64(len(s.streams)+len(s.KVs())-1)
	}
	if tier, tiered := s.account.Tiers["R"+strconv.Itoa(s.Meta.copies)]; tiered {
		return limits.MaxStore - int64(tier.ReservedStore)
	}
	return (limits.MaxStore - int64(s.account.ReservedStore)) / int64(s.Meta.copies)
}
