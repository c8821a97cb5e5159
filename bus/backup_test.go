package bus_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

func (r *rig) restore(backup []byte) error {
	_, err := bus.Restore(r.Context(), r.nc, r.config(), bytes.NewReader(backup))
	return err
}

func (r *rig) backupPages() (pages [][]byte) {
	admin := r.connect(r.server.URL(), nats.CustomInboxPrefix(access.AdminInbox))
	for cursor := new(""); cursor != nil; {
		msg, err := admin.Request("muster.api.store.backup", fmt.Appendf(nil, `{"cursor":%q}`, *cursor), patience)
		must(r, err)
		var page struct {
			Cursor *string
			Data   []byte
		}
		must(r, json.Unmarshal(msg.Data, &page))
		pages, cursor = append(pages, page.Data), page.Cursor
	}
	return pages
}

func (r *rig) views(lobby string) (all []string) {
	for _, view := range projections.Names() {
		all = append(all, r.want("", "get."+lobby+"."+view, `{"player":"ana"}`).raw)
	}
	return append(all, r.history(lobby)...)
}

func TestARestoredBackupGivesTheSameViews(t *testing.T) {
	t.Parallel()
	from := newRig(t)
	from.start()
	from.loadArena("default")
	from.send("l", `{"type":"create","password":"hunter2","players":[{"player":"ana","password":"hunter2"}]}`)
	from.send("l", `{"type":"pick_character","player":"ana","character":"viper"}`)
	noise, random := make([]byte, 45_000), rand.NewChaCha8([32]byte{})
	for range 40 { // Packed, these take more than a message holds.
		_, _ = random.Read(noise)
		from.send("l", `{"type":"ui_ready","player":"ana","source":%q}`, base64.StdEncoding.EncodeToString(noise))
	}
	from.inject("bad", "\xff junk")

	from.want("unauthorized", "api.store.backup", "")
	served := bytes.Join(from.backupPages(), nil)
	var direct bytes.Buffer
	must(t, bus.Backup(t.Context(), from.nc, from.config(), &direct))
	equal(t, "the two backups are alike", bytes.Equal(served, direct.Bytes()), true)

	to := newRig(t)
	must(t, to.restore(served))
	to.start(asWorker)
	equal(t, "views", to.views("l"), from.views("l"))
	equal(t, "records", to.stored(), from.stored())
	equal(t, "listed", to.listed(""), "[l]")
	to.want("wrong_password", "cmd.l", `{"type":"join","player":"bo"}`)
	to.send("l", `{"type":"join","player":"bo","password":"hunter2"}`)
	to.send("l", `{"type":"pick_character","player":"bo","catalog_index":0}`)
}

func TestABackupReadsALongRunOfPaddingInSeveralCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.create("l", "", "ana")
	before := len(r.backupPages())
	for range 200 { // 12.5 MiB
		_, err := r.js.Publish(t.Context(), protocol.Namespace(r.ns).Own("log.0.~padding"), make([]byte, 64<<10))
		must(t, err)
	}
	equal(t, "pages", len(r.backupPages()), before+1)
}

func TestARestoreThatCannotBeWholeIsRefused(t *testing.T) {
	t.Parallel()
	from := newRig(t)
	contains(t, fmt.Sprint(bus.Backup(t.Context(), from.nc, from.config(), &bytes.Buffer{})), "finding the store")
	from.start()
	from.create("l", "", "ana")
	for range 300 {
		from.send("l", `{"type":"keepalive"}`)
	}
	var backup bytes.Buffer
	must(t, bus.Backup(t.Context(), from.nc, from.config(), &backup))
	whole := backup.Bytes()
	contains(t, fmt.Sprint(from.restore(whole)), "already has records")

	to := newRig(t)
	contains(t, fmt.Sprint(to.restore([]byte("{}"))), "not a file that muster backup wrote")
	worker := to.start(asWorker)
	contains(t, fmt.Sprint(to.restore(whole)), "workers are running")
	worker.stop()
	for _, cut := range []int{3, 60} {
		contains(t, fmt.Sprint(to.restore(whole[:len(whole)-cut])), "damaged")
		to.refusesStart("did not finish")
	}
	must(t, to.restore(whole))
	to.start()
	equal(t, "views", to.views("l"), from.views("l"))
}
