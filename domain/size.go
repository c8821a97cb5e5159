package domain

import "github.com/muster/muster/internal/jsonout"

// The most that a view or a record spends on names, punctuation and numbers, beside the users' own text.
const (
	messageOverhead = 2048
	playerOverhead  = 320
	teamOverhead    = 48
	eventOverhead   = 128
)

// checkSize keeps every view, and the record itself, within a NATS message. It works from upper bounds, so that
// nothing has to be encoded. The other views are small whatever the lobby holds.
func (d *decision) checkSize() error {
	for _, part := range []struct {
		name string
		size int
	}{{"roster", d.rosterSize()}, {"lobby view", d.lobbySize()}, {"record", d.recordSize()}, {"match's first record", d.startSize()}} {
		if part.size+messageOverhead > maxMessageBytes {
			return refuse(CodeTooLarge, "this would make the %s larger than the limit of 768 KiB", part.name)
		}
	}
	return nil
}

func (d *decision) rosterSize() int {
	size := 0
	var preloaded map[string]bool
	for _, m := range d.players {
		size += playerOverhead + m.size
		if m.pick == nil {
			continue
		}
		size += m.pick.size
		if m.pick.preload > 0 && !preloaded[m.pick.Character] {
			if preloaded == nil {
				preloaded = map[string]bool{}
			}
			size, preloaded[m.pick.Character] = size+m.pick.preload, true
		}
	}
	for _, m := range d.spectators {
		size += teamOverhead + jsonout.Size(m.id) + jsonout.Size(m.name)
	}
	for _, t := range d.teams {
		size += teamOverhead + jsonout.Size(t.name) + jsonout.Size(t.tag)
	}
	return size
}

func (d *decision) lobbySize() int {
	return listSize(d.settings.Playlist) + mapSize(d.attributes) + listSize(d.banned)
}

// recordSize counts the command twice, since events repeat its text.
func (d *decision) recordSize() int {
	size := 2 * len(d.record.Command.encoded)
	for _, e := range d.record.Events {
		size += eventOverhead
		switch e := e.(type) {
		case PlayerJoined:
			size += jsonout.Size(e.Party) + 3*jsonout.Size(e.Player)
		case CharacterPicked:
			size += e.size() + listSize(e.Preload)
		case MatchStarted:
			for _, m := range d.players {
				size += eventOverhead + m.idSize
				if m.pick != nil {
					size += m.pick.size
				}
			}
		}
	}
	return size
}

// startSize bounds the record in which a match would start, with the events that lead up to it. A timer or a ready
// may write that record, and neither can be refused for what others have picked.
func (d *decision) startSize() int {
	size := 0
	if d.mapName != nil {
		size = jsonout.Size(*d.mapName)
	}
	size = maxCommandBytes + max(size, listSize(d.settings.Playlist))
	for _, m := range d.players {
		size += 2*eventOverhead + 3*m.idSize
		if m.pick != nil {
			size += m.pick.size
		}
	}
	return size
}

// measure counts the id twice: the member's team lists it too.
func (m *member) measure() {
	m.idSize = jsonout.Size(m.id)
	m.size = 2*m.idSize + jsonout.Size(m.name) + jsonout.Size(m.connection) + jsonout.Size(m.party) + mapSize(m.attributes)
}

func (e CharacterPicked) size() int {
	return jsonout.Size(e.Character) + listSize(e.Items) + mapSize(e.Cosmetics)
}

func listSize[S ~string](items []S) int {
	size := 0
	for _, item := range items {
		size += jsonout.Size(item) + len(`"",`)
	}
	return size
}

func mapSize(values map[string]string) int {
	size := 0
	for key, value := range values {
		size += jsonout.Size(key) + jsonout.Size(value) + len(`"":"",`)
	}
	return size
}
