package anonymize

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/replay/internal/jsondiff"
)

func (w rewriter) refusal(given *domain.Refusal) *domain.Refusal {
	out := &domain.Refusal{Code: given.Code, Message: w.message(given.Code, given.Message)}
	for text, alias := range w.quoted {
		out.Message = strings.ReplaceAll(out.Message, strictjson.Quote(text), strictjson.Quote(alias))
	}
	if given.Details == "" {
		return out
	}
	details := map[string]jsontext.Value{}
	for _, part := range jsondiff.Split(jsontext.Value(given.Details)) {
		switch text := jsondiff.Text(part.Value); {
		case part.Key == "player":
			part.Value = jsonout.String(nil, w.player(text))
		case part.Value.Kind() == '"' && w.quoted[text] != "":
			part.Value = jsonout.String(nil, w.quoted[text])
		}
		details[part.Key] = part.Value
	}
	out.Details = domain.RawJSON(jsonout.Value(nil, details))
	return out
}

// aboutTeams has the codes whose messages begin with a team's name, which may look like a player's.
var aboutTeams = []domain.Code{domain.CodeTeamFull, domain.CodeTeamExists}

// message replaces the id or name with which a message about a member begins. The rules put them nowhere else,
// and a search of the whole sentence would garble it for a player called "a".
func (w rewriter) message(code domain.Code, text string) string {
	if slices.Contains(aboutTeams, code) {
		return text
	}
	for end := len(text); end > 0; end = strings.LastIndexByte(text[:end], ' ') {
		if alias, known := w.mentioned[text[:end]]; known {
			return alias + text[end:]
		}
	}
	return text
}
