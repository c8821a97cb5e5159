package replay_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/replay"
)

func TestTmp(t *testing.T) {
	asserts, checked := regexp.MustCompile(`\b(never|since|because)\b`), make([]int, len(claims))
	norm := regexp.MustCompile("`[^`]*`|\\([^)]*\\)|[0-9][0-9:.hms]*|\\b(ana|bo|cy|di|ed|flo|bot-|Team .|Red|Blue)\\b|,| and ")
	seen := map[string]bool{}
	for seed := range uint64(400) {
		var p replay.Playback
		var facts evidence
		for i, entry := range randomLobby(t, seed).history() {
			p.Apply(entry.Record)
			facts.add(entry.Record, p.Views())
			facts.asked = []domain.PlayerID{"ana", "bo", "cy"}[i%3]
			for _, section := range p.Why(facts.asked, entry.Record.At.Add(time.Duration(i%2)*time.Second)) {
				for _, line := range append([]string{section.Title}, section.Sentences...) {
					unchecked, err := facts.check(line, checked)
					k := strings.Join(strings.Fields(norm.ReplaceAllString(line, "")), " ")
					bad := err != nil || asserts.MatchString(unchecked)
					k = fmt.Sprint(bad, k[:min(len(k), 75)])
					if !seen[k] {
						seen[k] = true
						fmt.Println(bad, seed, i+1, facts.asked, line, err)
					}
				}
			}
		}
	}
}
