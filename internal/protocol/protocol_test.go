package protocol

import (
	"slices"
	"testing"

	"github.com/muster/muster/projections"
)

func TestEveryProjectionHasOneRow(t *testing.T) {
	var listed []string
	for _, view := range Views {
		listed = append(listed, view.Name)
	}
	slices.Sort(listed)
	if want := slices.Sorted(slices.Values(projections.Names())); !slices.Equal(listed, want) {
		t.Errorf("the table lists %v, and the projections are %v", listed, want)
	}
}

func TestEveryCallIsDescribedOnceAndCanBeMade(t *testing.T) {
	if names := CallNames(); len(slices.Compact(names)) != len(Calls) {
		t.Errorf("a name is listed twice among %v", CallNames())
	}
	for _, call := range Calls {
		forRole := slices.Contains([]string{Observer, Game, Admin}, call.Role) && (!call.NotOverNATS || !call.NotOverHTTP)
		if call.Description == "" || call.Request == nil || !forRole {
			t.Errorf("%s lacks a description, a request or a caller", call.Name)
		}
	}
}
