package fields

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Args is a command's last arguments, which may have flags among them. A []string ends at the first flag.
type Args []string

// switches are the flags without a value, of the commands that take looseArgs.
var switches = []string{"--json", "--help", "-h"}

// Decode takes the arguments from the rest of the line, and puts the flags back.
func (a *Args) Decode(ctx *kong.DecodeContext) error {
	var flags []kong.Token
	for ended := false; !ctx.Scan.Peek().IsEOL(); {
		switch token := ctx.Scan.Pop(); {
		case ended || token.IsValue():
			*a = append(*a, token.String())
		case token.String() == "--":
			ended = true
		default:
			flags = append(flags, token)
			if flag := token.String(); !strings.Contains(flag, "=") && !slices.Contains(switches, flag) && ctx.Scan.Peek().IsValue() {
				flags = append(flags, ctx.Scan.Pop())
			}
		}
	}
	for _, token := range slices.Backward(flags) {
		ctx.Scan.PushToken(token)
	}
	return nil
}
