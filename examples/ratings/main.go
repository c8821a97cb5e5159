// This consumer keeps Elo ratings from the feed, and counts each match exactly once however often it is killed.
// It expects game servers to end a match with a result such as {"winner": 0}, which is the index of a team.
//
//	go run ./examples/ratings [NATS_URL [FILE]]
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"math"
	"os"
	"time"

	"github.com/natefinch/atomic"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

func main() {
	args := []string{"nats://127.0.0.1:4222", "ratings.json"}
	copy(args, os.Args[1:])
	log.Fatal(follow(context.Background(), args[0], args[1]))
}

// ledger is saved in one step, the cursor together with what was made of the records before it. That is what makes
// each match count once. With a database, write them in one transaction.
type ledger struct {
	Cursor  string                                  `json:"cursor"`
	Matches int                                     `json:"matches"`
	Ratings map[domain.PlayerID]float64             `json:"ratings"`
	Playing map[domain.LobbyID][]domain.MatchPlayer `json:"playing"`
}

func follow(ctx context.Context, url, file string) error {
	l := ledger{Ratings: map[domain.PlayerID]float64{}, Playing: map[domain.LobbyID][]domain.MatchPlayer{}}
	saved, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(saved, &l)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	muster, err := client.Connect(ctx, url, client.Options{})
	if err != nil {
		return err
	}
	defer muster.Close()

	query := client.FeedQuery{Cursor: l.Cursor, Types: []string{"match_started", "match_ended", "lobby_closed"}, Wait: 2 * time.Second}
	for page, err := range muster.Feed(ctx, query) {
		if err != nil {
			return err
		}
		for _, record := range page.Records {
			l.apply(record)
		}
		l.Cursor = page.Cursor
		data, err := json.Marshal(l)
		if err != nil {
			return err
		}
		if err := atomic.WriteFile(file, bytes.NewReader(data)); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) apply(record *domain.Record) {
	for _, event := range record.Events {
		switch e := event.(type) {
		case domain.MatchStarted:
			l.Playing[record.Lobby] = e.Players
		case domain.MatchEnded:
			var result struct{ Winner *int }
			if !e.Aborted && json.Unmarshal([]byte(e.Result), &result) == nil && result.Winner != nil {
				l.rate(l.Playing[record.Lobby], *result.Winner)
			}
			delete(l.Playing, record.Lobby)
		case domain.LobbyClosed:
			delete(l.Playing, record.Lobby)
		}
	}
}

// rate moves points from the losers to the winners: more of them, the less the win was expected. Everyone starts at 0.
func (l *ledger) rate(players []domain.MatchPlayer, winner int) {
	var winners, losers []domain.PlayerID
	for _, p := range players {
		switch {
		case p.Bot:
		case p.Team == winner:
			winners = append(winners, p.Player)
		default:
			losers = append(losers, p.Player)
		}
	}
	if len(winners) == 0 || len(losers) == 0 {
		return
	}
	points := 32 / (1 + math.Pow(10, (l.mean(winners)-l.mean(losers))/400))
	for _, id := range winners {
		l.Ratings[id] += points
	}
	for _, id := range losers {
		l.Ratings[id] -= points
	}
	l.Matches++
}

func (l *ledger) mean(players []domain.PlayerID) (mean float64) {
	for _, id := range players {
		mean += l.Ratings[id] / float64(len(players))
	}
	return mean
}
