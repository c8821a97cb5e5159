package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// unrealText is a localised string. Its last argument is the text or, in LOCTABLE, the text's key.
	unrealText = regexp.MustCompile(`^(?:NSLOCTEXT|LOCTEXT|LOCTABLE|INVTEXT)\(\s*(?:"(?:[^"\\]|\\.)*"\s*,\s*)*("(?:[^"\\]|\\.)*")\s*\)$`)
	// unrealTags is the start of a gameplay tag or of a container of them, as text.
	unrealTags = regexp.MustCompile(`^\(+\s*(?:TagName|GameplayTags)\s*=`)

	lineEscapes = strings.NewReplacer(`\\`, `\\`, `\r`, "\r", `\n`, "\n", `\t`, "\t")
)

// unreal returns what a value in one of Unreal's forms stands for, and any other value as it is. A localised string
// is its text, a gameplay tag its name, and a container of tags a list. If noneIsEmpty, None is nothing.
func (c *cellReader) unreal(node Node, noneIsEmpty bool) Node {
	if node.Kind == Text {
		return c.unrealScalar(node, noneIsEmpty)
	}
	if node.Kind == Map {
		for _, member := range node.Children {
			if key := squeeze(member.Key); key == "tagname" || key == "gameplaytags" {
				member.Key = node.Key
				return c.unreal(member, true)
			}
		}
	}
	children := make([]Node, len(node.Children))
	for i, child := range node.Children {
		children[i] = c.unreal(child, noneIsEmpty)
	}
	node.Children = slices.DeleteFunc(children, func(child Node) bool { return child.Kind == Null && node.Kind == List })
	return node
}

func (c *cellReader) unrealScalar(node Node, noneIsEmpty bool) Node {
	text := Trim(node.Text)
	if text == "None" && noneIsEmpty {
		return Node{Line: node.Line, Key: node.Key}
	}
	if match := unrealText.FindStringSubmatch(text); match != nil {
		node.Text, _, _ = unquote(lineEscapes.Replace(match[1])) // The pattern has paired the quotes.
		return c.unrealScalar(node, false)
	}
	if unrealTags.MatchString(text) {
		c.line = node.Line
		if tags, rest, err := c.parenthesised(text, 1); err == nil && rest == "" {
			tags.Key = node.Key
			return c.unreal(tags, true)
		}
	}
	return node
}
