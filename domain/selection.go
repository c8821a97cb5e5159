package domain

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
)

// Selection is how far a player's choice of character has come.
type Selection string

// The selections.
const (
	SelectionNone         Selection = "none"
	SelectionBootstrapped Selection = "bootstrapped"
	SelectionConfirmed    Selection = "confirmed"
	SelectionIsVerified   Selection = "verified"
	SelectionLocked       Selection = "locked"
)

type pick struct {
	CharacterPicked
	at       Revision
	verified bool
	size     int // the most that it adds to a roster or a record, its preload aside
	preload  int // likewise, for the preload
}

// PickCharacter replaces a player's whole selection. It takes one of Character, CatalogIndex, AssetID and EquippedJSON.
type PickCharacter struct {
	Player       PlayerID `json:"player"`
	Character    string   `json:"character,omitzero"`
	CatalogIndex *int     `json:"catalog_index,omitzero"`
	AssetID      string   `json:"asset_id,omitzero"`
	// EquippedJSON is a loadout: a JSON object, or a JSON string that holds one.
	EquippedJSON json.RawMessage   `json:"equipped_json,omitzero"`
	Items        []string          `json:"items,omitzero"`
	Cosmetics    map[string]string `json:"cosmetics,omitzero"`
	// Force lets the game server pick in a lobby that is not open.
	Force bool `json:"force,omitzero"`
}

func (c PickCharacter) check() error {
	ways := 0
	for _, given := range []bool{c.Character != "", c.CatalogIndex != nil, c.AssetID != "", c.EquippedJSON != nil} {
		if given {
			ways++
		}
	}
	if ways != 1 {
		return errors.New(`give exactly one of the fields "character", "catalog_index", "asset_id" and "equipped_json"`)
	}
	return firstError(checkLoadout("equipped_json", c.EquippedJSON), checkMap("cosmetics", c.Cosmetics))
}

func checkLoadout(path string, loadout json.RawMessage) error {
	size := len(loadout)
	if text, ok := strictjson.Text(loadout); ok {
		size = len(text)
	} else if size > 0 && loadout[0] != '{' {
		return badField(path, "must be an object, or a string that holds one")
	}
	if size > maxLoadoutBytes {
		return refuse(CodeTooLarge, "%s has %d bytes, and the limit is 16 KiB", path, size)
	}
	return nil
}

func (c PickCharacter) right() right {
	if c.Force {
		return byServer
	}
	return bySelf
}

func (c PickCharacter) decide(d *decision) error {
	m, err := d.player(c.Player)
	if err == nil && !c.Force {
		err = d.needOpen()
	}
	if err != nil {
		return err
	}
	return d.choose(m, c, SelectionConfirmed)
}

// bootstrap gives a joiner the pick of their saved loadout, if they have one. The join stands either way.
func (d *decision) bootstrap(m *member, loadout json.RawMessage) {
	if loadout == nil {
		return
	}
	err := d.choose(m, PickCharacter{EquippedJSON: loadout}, SelectionBootstrapped)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		d.emit(SelectionRejected{Player: m.id, Reason: string(refusal.Code), Message: refusal.Message})
	}
}

func (d *decision) choose(m *member, c PickCharacter, selection Selection) error {
	picked, err := d.resolve(c)
	if err != nil {
		return err
	}
	for _, other := range d.players {
		if other != m && other.pick != nil && other.pick.Character == picked.Character && d.areRivals(m, other) {
			return refuse(CodeCharacterTaken, "%s has already picked %s", other.name, strictjson.Quote(picked.Character))
		}
	}
	picked.Player, picked.Cosmetics, picked.Selection = m.id, c.Cosmetics, selection
	d.emit(picked)
	d.setReady(m, false)
	return nil
}

func (d *decision) resolve(c PickCharacter) (CharacterPicked, error) {
	switch {
	case d.catalog == nil && c.Character != "":
		return CharacterPicked{Character: c.Character, Items: c.Items}, nil
	case d.catalog == nil:
		return CharacterPicked{}, refuse(CodeCatalogUnavailable, "this lobby has no catalog, so a pick must name its character")
	case d.env.Catalog == nil:
		return CharacterPicked{}, refuse(CodeCatalogUnavailable, "version %s of the catalog %s is not loaded", d.catalog.Version, d.catalog.Name)
	}
	if c.EquippedJSON != nil {
		// A refusal gives the loadout's length, so it is read as the record keeps it, without the sender's spacing.
		c.EquippedJSON = jsonout.Value(nil, c.EquippedJSON)
	}
	found, err := d.env.Catalog.Resolve(catalog.Query{
		Character: c.Character, Index: c.CatalogIndex, AssetID: c.AssetID, Loadout: c.EquippedJSON, Items: c.Items,
	})
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		return CharacterPicked{}, &Refusal{Code: Code(fault.Code), Message: fault.Message}
	} else if err != nil {
		return CharacterPicked{}, refuse(CodeInvalidLoadout, "%v", err)
	}
	picked := CharacterPicked{Character: found.Character.ID}
	if preload := found.Character.Preload(); len(preload) > 0 {
		picked.Preload = preload
	}
	for _, item := range found.Items {
		picked.Items = append(picked.Items, item.ID)
	}
	return picked, nil
}

// areRivals reports whether two players may not have the same character.
func (d *decision) areRivals(a, b *member) bool {
	unique := d.settings.UniqueCharacters
	return unique == "lobby" || unique == "team" && a.team == b.team && a.team != NoTeam
}

func (d *decision) dropDuplicatePicks() {
	if d.phase != PhaseOpen || d.settings.UniqueCharacters == "none" {
		return
	}
	order := d.players
	perTeam := d.settings.UniqueCharacters == "team"
	if perTeam {
		order = slices.SortedFunc(slices.Values(order), byArrival)
	}
	type claim struct {
		team      int
		character string
	}
	holders := map[claim]*member{}
	for _, m := range order {
		if m.pick == nil {
			continue
		}
		key := claim{character: m.pick.Character}
		if perTeam {
			key.team = m.team
		}
		if first := holders[key]; first != nil && d.areRivals(first, m) {
			d.clearPick(m, string(CodeCharacterTaken), first.name+" has already picked "+strictjson.Quote(key.character))
		} else {
			holders[key] = m
		}
	}
}

func (d *decision) clearPick(m *member, reason, message string) {
	d.emit(SelectionRejected{Player: m.id, Reason: reason, Message: message, Cleared: true})
	d.setReady(m, false)
}

// CharacterPicked carries a player's whole selection, and in Preload the assets that its character needs.
type CharacterPicked struct {
	Player    PlayerID          `json:"player"`
	Character string            `json:"character"`
	Items     []string          `json:"items"`
	Cosmetics map[string]string `json:"cosmetics"`
	Selection Selection         `json:"selection"`
	Preload   []string          `json:"preload,omitzero"`
}

func (e CharacterPicked) apply(l *Lobby) {
	l.update(e.Player, func(m *member) {
		m.pick = &pick{CharacterPicked: e, at: l.revision, size: e.size(), preload: listSize(e.Preload)}
	})
}

// SelectionRejected says that a saved loadout was not taken or, if Cleared, that the player has lost their pick.
// Reason is the code that a pick would have been refused with, or not_valid.
type SelectionRejected struct {
	Player  PlayerID `json:"player"`
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	Cleared bool     `json:"cleared"`
}

func (e SelectionRejected) apply(l *Lobby) {
	if e.Cleared {
		l.update(e.Player, func(m *member) { m.pick = nil })
	}
}

// VerifySelection gives the game's own verdict on the pick made at revision PickedAt. Without Valid, it is valid.
type VerifySelection struct {
	Player   PlayerID `json:"player"`
	PickedAt Revision `json:"picked_at"`
	Valid    *bool    `json:"valid,omitzero"`
}

func (c VerifySelection) withoutDefaults() Command {
	c.Valid = new(c.Valid == nil || *c.Valid)
	return c
}

func (c VerifySelection) decide(d *decision) error {
	m, err := d.player(c.Player)
	switch {
	case err != nil:
		return err
	case m.pick == nil:
		return refuse(CodeStaleSelection, "%s has no pick to verify", m.name)
	case m.pick.at != c.PickedAt:
		return refuse(CodeStaleSelection, "%s picked at revision %d, not %d", m.name, m.pick.at, c.PickedAt)
	case c.Valid != nil && !*c.Valid:
		d.clearPick(m, "not_valid", "the game server did not accept the pick")
	case !m.pick.verified:
		d.emit(SelectionVerified{Player: m.id})
	}
	return nil
}

// SelectionVerified says that the game has accepted a player's present pick.
type SelectionVerified struct {
	Player PlayerID `json:"player"`
}

func (e SelectionVerified) apply(l *Lobby) {
	if m := l.find(e.Player); m != nil && m.pick != nil {
		m.pick = new(*m.pick)
		m.pick.verified = true
	}
}
