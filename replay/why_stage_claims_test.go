package replay_test

import (
	"slices"
	"strings"

	"github.com/muster/muster/domain"
)

var failureWords = map[string]string{
	"timeout": "time", "declined": "declined", "left": "left", "no_server": "game server failed", "no_choice": "had to be drawn",
}

var stageClaims = []claim{
	says(`^A start failed in the (\w+) stage at revision (\d+) \S+ because (.*?)(?: when |:|\.$)`, func(f *evidence, m []string) bool {
		return has(f.at(m[1]), func(e domain.StartFailed) bool {
			unnamed := func(id domain.PlayerID) bool { return !strings.Contains(m[2], string(id)) }
			return string(e.Stage) == m[0] && strings.Contains(m[2], failureWords[e.Reason]) && !slices.ContainsFunc(e.Players, unnamed)
		})
	}),
	says(`^Round (\d+) was aborted at revision (\d+) \S+ because its game server was lost`, func(f *evidence, m []string) bool {
		return has(f.at(m[1]), func(e domain.MatchEnded) bool { return e.Round == number(m[0]) && e.Reason == "server_lost" })
	}),
	says(`^A countdown was cancelled at revision (\d+)`, func(f *evidence, m []string) bool {
		return has[domain.CountdownCancelled](f.at(m[0]), nil)
	}),
	says(`no server answered attempt (\d+) in time`, func(f *evidence, m []string) bool { return f.unanswered(m[0]) }),
	says(`at revision (\d+) the game server`, func(f *evidence, m []string) bool { return has[domain.ServerReleased](f.at(m[0]), nil) }),
	says(`^Turn (\d+) was waiting for .*, and had run for \S+ since revision (\d+)`, func(f *evidence, m []string) bool {
		began := has(f.at(m[1]), func(e domain.TurnStarted) bool { return e.Turn == number(m[0]) })
		return began && !has[domain.TurnStarted](f.after(m[1]), nil) && !has[domain.StageChanged](f.after(m[1]), nil)
	}),
	says(`^It was waiting for (.*) to load\.`, func(f *evidence, m []string) bool {
		names := strings.Split(strings.ReplaceAll(m[0], " and ", ", "), ", ")
		return m[0] != "" && !slices.ContainsFunc(f.now().match.Loaded, func(id domain.PlayerID) bool { return slices.Contains(names, string(id)) })
	}),
	says(`ran out in an outage, and began again at revision (\d+)`, func(f *evidence, m []string) bool {
		return has[domain.DeadlineMoved](f.at(m[0]), nil) && !has[domain.StageChanged](f.after(m[0]), nil)
	}),
	says(`during the (\w+) stage of round`, func(f *evidence, m []string) bool {
		return string(f.shown[len(f.shown)-2].match.Stage) == m[0] || has(f.records[len(f.records)-1:], func(e domain.StageChanged) bool { return string(e.Stage) == m[0] })
	}),
	says(`The (?:accept stage|failed start|countdown) of revision (\d+) un-readied everyone`, func(f *evidence, m []string) bool {
		return has(f.at(m[0]), func(e domain.ReadyCleared) bool { return slices.Contains(e.Players, f.subject) }) && !f.readied(f.after(m[0]))
	}),
}

// unanswered reports whether a server was requested for an attempt, and none was assigned to it.
func (f *evidence) unanswered(attempt string) bool {
	return has(f.records, func(e domain.ServerRequested) bool { return e.Attempt == number(attempt) }) &&
		!has(f.records, func(e domain.ServerAssigned) bool { return e.Attempt == number(attempt) })
}
