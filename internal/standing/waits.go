package standing

// NoPlayer is the position of a reason to wait that is about the whole lobby.
const NoPlayer = -1

// Waits yields each reason why an open lobby has not started, with the position of the player that it is about.
func (l *Lobby) Waits(yield func(reason string, player int) bool) {
	for _, wait := range [...]struct {
		reason  string
		applies bool
	}{
		{"shutdown_lock", l.Locked},
		{"min_players", !l.HasMinPlayers()},
		{"manual_start", l.StartWhen == "manual"},
		{"free_seats", l.StartWhen == "full" && l.Players() < l.MaxPlayers},
	} {
		if wait.applies && !yield(wait.reason, NoPlayer) {
			return
		}
	}
	for i := range l.Players() {
		if reason := l.waitFor(l.Player(i)); reason != "" && !yield(reason, i) {
			return
		}
	}
}

// IsWaiting reports whether an open lobby has any reason not to start.
func (l *Lobby) IsWaiting() bool {
	for range l.Waits {
		return true
	}
	return false
}

// HasMinPlayers reports whether enough humans are connected for a start.
func (l *Lobby) HasMinPlayers() bool {
	return l.count(func(p Player) bool { return p.Connected && !p.Bot }) >= l.MinPlayers
}

func (l *Lobby) waitFor(p Player) string {
	switch {
	case p.Bot:
	case p.Reserved:
		return "not_arrived"
	case !p.Connected:
		return "disconnected"
	case !p.HasTeam && l.Teams() > 0:
		return "no_team"
	case !p.Picked && (l.RequireCharacter || l.RequireVerified):
		return "no_character"
	case l.RequireVerified && !p.Verified:
		return "unverified"
	case l.StartWhen == "ready" && !p.Ready:
		return "not_ready"
	}
	return ""
}
