package catalog

import (
	"slices"
	"strings"

	"github.com/muster/muster/domain/catalog/internal/source"
)

// Character is something that a player picks.
type Character struct {
	ID string `json:"id"`
	// Index is [NoIndex] if the character has none. JSON then leaves it out.
	Index   int    `json:"index,omitzero"`
	Name    string `json:"name,omitempty"`
	AssetID string `json:"asset_id,omitempty"`
	Class   string `json:"class,omitempty"`
	// Bundles has lists of assets by name, such as gameplay and ui. The names are in lower case.
	Bundles   map[string][]string `json:"bundles"`
	Abilities []Ability           `json:"abilities"`
	Tags      []string            `json:"tags,omitzero"`
	// Enabled is nil unless the character is disabled.
	Enabled *bool `json:"enabled,omitzero"`
}

// IsEnabled reports whether the character may be picked.
func (c Character) IsEnabled() bool { return c.Enabled == nil || *c.Enabled }

// HasTag reports whether the character has a tag, ignoring case.
func (c Character) HasTag(tag string) bool {
	tag = fold(tag)
	return slices.ContainsFunc(c.Tags, func(own string) bool { return fold(own) == tag })
}

// Ability is one that a character starts with.
type Ability struct {
	Class   string `json:"class"`
	Montage string `json:"montage,omitempty"`
}

// Preload returns what a game server must load for the character: its class, its gameplay bundle,
// and its abilities' classes and montages. They are sorted, each once.
func (c Character) Preload() []string {
	assets := append([]string{c.Class}, c.Bundles["gameplay"]...)
	for _, ability := range c.Abilities {
		assets = append(assets, ability.Class, ability.Montage)
	}
	return sortedSet(assets)
}

// Assets returns the character's class and the assets of the named bundles, or of all its bundles
// when none is named. They are sorted, each once. A bundle that it does not have adds nothing.
func (c Character) Assets(bundles ...string) []string {
	wanted := make(map[string]bool, len(bundles))
	for _, name := range bundles {
		wanted[source.BundleName(name)] = true
	}
	assets := []string{c.Class}
	for name, bundle := range c.Bundles {
		if len(bundles) == 0 || wanted[name] {
			assets = append(assets, bundle...)
		}
	}
	return sortedSet(assets)
}

// Ability finds a start-up ability by its class, or else by the last element of its class's path,
// ignoring case. A name that fits none, or several classes, is unknown_ability.
func (c Character) Ability(name string) (Ability, error) {
	want := fold(name)
	var found []Ability
	for _, ability := range c.Abilities {
		class := fold(ability.Class)
		if class == want {
			return ability, nil
		}
		if want != "" && endsIn(class, want) {
			found = append(found, ability)
		}
	}
	if len(found) == 0 {
		return Ability{}, refuse(unknownAbility, "%s has no start-up ability %s", c.label(), source.Quote(name))
	}
	for _, other := range found[1:] {
		if other.Class != found[0].Class {
			return Ability{}, refuse(unknownAbility, "%s has several start-up abilities called %s: give the whole class, such as %s or %s",
				c.label(), source.Quote(name), source.Quote(found[0].Class), source.Quote(other.Class))
		}
	}
	return found[0], nil
}

// endsIn says whether name is the last element of a path. Unreal writes that element as
// Asset.Object, and either half will do.
func endsIn(path, name string) bool {
	last := strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], "'")
	asset, object, _ := strings.Cut(last, ".")
	return name == last || name == asset || name == object
}

func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" })
}
