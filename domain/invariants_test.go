package domain_test

import (
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// brokenInvariant names what should hold after every record and does not, or returns "".
func brokenInvariant(v *projections.Views) string {
	s, roster, countdown := v.Lobby().Settings, v.Roster(), v.Countdown(time.Time{})
	seats := census(s, roster)
	open, live := countdown.Phase == domain.PhaseOpen, countdown.Phase != domain.PhaseClosed
	timed := open && !countdown.LockedForShutdown && s.StartAfter > 0 && seats.connected >= s.MinPlayers
	roomLeft := seats.teamWithRoom || len(roster.Teams) < s.MaxTeams
	for _, invariant := range []struct {
		broken bool
		what   string
	}{
		{len(roster.Players) > s.MaxPlayers || len(roster.Spectators) > s.MaxSpectators, "the lobby is over its seats"},
		{len(roster.Teams) > s.MaxTeams, "the lobby has too many teams"},
		{seats.teamOverfull, "a team is over its size"},
		{seats.listedTwice, "someone is a member twice"},
		{seats.teamsDisagree, "a player is not on exactly the team that they show"},
		{open && len(countdown.WaitingFor) == 0, "an open lobby has nothing to wait for"},
		{!open && len(countdown.WaitingFor) > 0, "a lobby that is not open waits"},
		{live && !open && len(countdown.Ready) > 0, "someone is ready in a countdown or match"},
		{countdown.Phase == domain.PhaseCountdown && seats.connected == 0, "a countdown runs for nobody"},
		{timed != (countdown.StartsAt != nil), "the start timer does not follow its rule"},
		{live && s.AutoAssign && seats.teamless && roomLeft, "a player waits although a team has room"},
		{open && seats.duplicatePick, "a unique character is picked twice"},
		{seats.droppedReady, "a dropped player is ready"},
		{roster.Host != nil && (s.Host == "none" || !seats.hostSeated), "the host is no human player"},
		{live && s.Host != "none" && seats.connected > 0 && roster.Host == nil, "nobody is host"},
		{live && s.Host == "migrate" && seats.connected > 0 && !seats.hostConnected, "a dropped host has not migrated"},
	} {
		if invariant.broken {
			return invariant.what
		}
	}
	return ""
}

type rosterFacts struct {
	connected int

	teamOverfull, teamWithRoom, listedTwice, teamsDisagree, teamless, duplicatePick, droppedReady, hostSeated, hostConnected bool
}

func census(s domain.Settings, roster projections.Roster) (f rosterFacts) {
	teamsOf, members := map[domain.PlayerID][]int{}, map[domain.PlayerID]bool{}
	for _, t := range roster.Teams {
		f.teamOverfull = f.teamOverfull || s.MaxTeamSize > 0 && len(t.Members) > s.MaxTeamSize
		f.teamWithRoom = f.teamWithRoom || s.MaxTeamSize == 0 || len(t.Members) < s.MaxTeamSize
		for _, id := range t.Members {
			teamsOf[id] = append(teamsOf[id], t.Index)
		}
	}
	for _, spectator := range roster.Spectators {
		members[spectator.ID] = true
	}
	for i, p := range roster.Players {
		members[p.ID] = true
		if p.Connected && !p.Bot {
			f.connected++
		}
		if roster.Host != nil && *roster.Host == p.ID {
			f.hostSeated, f.hostConnected = !p.Bot, p.Connected
		}
		if p.Team == domain.NoTeam {
			f.teamless = true
		} else {
			f.teamsDisagree = f.teamsDisagree || !slices.Equal(teamsOf[p.ID], []int{p.Team})
			delete(teamsOf, p.ID)
		}
		f.droppedReady = f.droppedReady || p.Ready && !p.Connected
		f.duplicatePick = f.duplicatePick || slices.ContainsFunc(roster.Players[:i], func(other projections.Player) bool {
			rivals := s.UniqueCharacters == "lobby" || s.UniqueCharacters == "team" && other.Team == p.Team && p.Team != domain.NoTeam
			return rivals && p.Character != nil && other.Character != nil && *p.Character == *other.Character
		})
	}
	f.teamsDisagree = f.teamsDisagree || len(teamsOf) > 0
	f.listedTwice = len(members) != len(roster.Players)+len(roster.Spectators)
	return f
}
