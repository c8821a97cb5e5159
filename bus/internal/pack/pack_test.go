package pack_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/muster/muster/bus/internal/pack"
)

type part struct {
	name  string
	score float64
}

type whole struct {
	small       int8
	large       uint64
	flags       []bool
	none, empty []string
	texts       []string
	hashes      [][4]byte
	parts       []*part
	lists       [][]int
	anything    []any
	at, zoned   time.Time
	shared      *part
	byName      map[string]int
	pair        [2]string
}

func TestAPackedValueComesBackEqual(t *testing.T) {
	value := &whole{
		small: math.MinInt8, large: math.MaxUint64, flags: []bool{false, true}, none: nil, empty: []string{}, texts: []string{"", "ana", "", "bo", "ana"},
		hashes: [][4]byte{{}, {1, 2, 3, 255}}, parts: []*part{{name: "ana", score: -0.5}, nil, {}}, lists: [][]int{nil, {}, {-1}}, anything: []any{nil, 1},
		at: time.Unix(1, 2).UTC(), zoned: time.Unix(3, 4).In(time.FixedZone("east", 3600)),
		shared: &part{name: "bo"}, byName: map[string]int{"ana": 1}, pair: [2]string{"a", "b"},
	}
	packed := pack.Pack(value)
	pack.Pack(&part{name: "another value, in the same buffer"})
	got := packed.Value()
	if !reflect.DeepEqual(got, value) {
		t.Errorf("got %+v, want %+v", got, value)
	}
	if got.shared != value.shared || got.parts[0] == value.parts[0] {
		t.Error("a pointer in a field must be kept, and one in a list copied")
	}
}
