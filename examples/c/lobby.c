/* This game server plays one lobby from its creation to its close, on nats.c.
 *
 *   cc -o lobby examples/c/lobby.c -lnats && ./lobby [NATS_URL [LOBBY]]
 *
 * To need no other library it looks for fields with strstr, which is sound only
 * because it chooses every id itself. Use your engine's JSON parser. */
#include <nats/nats.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ATTEMPT_MS = 2000, PAUSE_MS = 100, PATIENCE_MS = 30000 };

static natsConnection *conn;
static char lobby[65];
static char run_id[33]; /* makes this run's command ids unlike any other's */

static void fail(const char *doing, const char *why) {
  fprintf(stderr, "%s: %s\n", doing, why);
  exit(1);
}

static void check(natsStatus status, const char *doing) {
  if (status != NATS_OK) fail(doing, natsStatus_GetText(status));
}

static bool has(natsMsg *msg, const char *text) {
  return strstr(natsMsg_GetData(msg), text) != NULL;
}

/* Returns where the value of the first such key begins. */
static const char *field(const char *json, const char *key) {
  const char *found = strstr(json, key);
  if (found == NULL) fail(key, json);
  return found + strlen(key);
}

static long number(const char *json, const char *key) {
  return strtol(field(json, key), NULL, 10);
}

/* Sends the same bytes until there is an answer. The caller destroys it. */
static natsMsg *request(const char *subject, const char *body) {
  for (int64_t limit = nats_Now() + PATIENCE_MS; nats_Now() < limit; nats_Sleep(PAUSE_MS)) {
    natsMsg *reply = NULL;
    natsStatus status = natsConnection_RequestString(&reply, conn, subject, body, ATTEMPT_MS);
    if (status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS) continue;
    check(status, subject);
    if (!has(reply, "\"code\":\"unavailable\"") && !has(reply, "\"code\":\"overloaded\"")) return reply;
    natsMsg_Destroy(reply);
  }
  fail(subject, "no answer");
  return NULL;
}

static natsMsg *accepted(natsMsg *reply) {
  if (!has(reply, "\"ok\":true")) fail("refused", natsMsg_GetData(reply));
  return reply;
}

/* Gives a command its id once, so that however often it is sent, it runs once. */
static natsMsg *try_command(const char *fields) {
  static unsigned sent;
  char subject[128], body[512];
  snprintf(subject, sizeof subject, "muster.cmd.%s", lobby);
  snprintf(body, sizeof body, "{\"id\":\"%s-%u\",\"source\":\"c-example\",%s}", run_id, ++sent, fields);
  return request(subject, body);
}

static void command(const char *fields) { natsMsg_Destroy(accepted(try_command(fields))); }

static natsMsg *get(const char *view, const char *options) {
  char subject[128];
  snprintf(subject, sizeof subject, "muster.get.%s.%s", lobby, view);
  return accepted(request(subject, options));
}

static natsSubscription *subscribe(const char *kind, const char *last) {
  char subject[128];
  natsSubscription *sub = NULL;
  snprintf(subject, sizeof subject, "muster.%s.%s.%s", kind, lobby, last);
  check(natsConnection_SubscribeSync(&sub, conn, subject), subject);
  return sub;
}

/* Returns the next published message or, after a silence, the view itself. */
static natsMsg *next_or_get(natsSubscription *sub, const char *view, const char *options) {
  natsMsg *msg = NULL;
  return natsSubscription_NextMsg(&msg, sub, ATTEMPT_MS) == NATS_OK ? msg : get(view, options);
}

/* Prints the notifications in a message that are newer than seq, and returns the newest. */
static long show_notifications(natsMsg *msg, long seq) {
  const char *key = "\"type\":\"team_changed\"";
  for (const char *at = natsMsg_GetData(msg); (at = strstr(at, key)) != NULL; at++) {
    if (number(at, "\"seq\":") <= seq) continue;
    const char *player = field(at, "\"player\":\"");
    printf("ana sees %.*s on team %ld\n", (int)strcspn(player, "\""), player, number(at, "\"team\":"));
    seq = number(at, "\"seq\":");
  }
  return seq;
}

/* Says that ana's UI exists, which releases the notifications held for it. */
static void show_teams(void) {
  const char *as_ana = "{\"player\":\"ana\"}";
  natsSubscription *sub = subscribe("notify", "ana");
  command("\"type\":\"ui_ready\",\"player\":\"ana\"");
  for (long seq = 0; seq < 2;) {
    natsMsg *msg = next_or_get(sub, "notifications", as_ana);
    if (has(msg, "\"seq\":") && number(natsMsg_GetData(msg), "\"seq\":") > seq + 1) {
      natsMsg_Destroy(msg); /* after a gap, the view has all that is needed */
      msg = get("notifications", as_ana);
    }
    seq = show_notifications(msg, seq);
    natsMsg_Destroy(msg);
  }
  natsSubscription_Destroy(sub);
}

/* Subscribes, then gets, and drops whatever is older than the view it holds. */
static void await_match(void) {
  natsSubscription *sub = subscribe("view", "countdown");
  natsMsg *msg = get("countdown", "");
  for (long held = 0; !has(msg, "\"can_spawn\":true"); msg = next_or_get(sub, "countdown", "")) {
    if (has(msg, "\"phase\":\"closed\"")) fail(lobby, "closed before its match");
    long revision = number(natsMsg_GetData(msg), "\"revision\":");
    if (revision >= held) {
      held = revision;
      printf("spawning in %ld\n", number(natsMsg_GetData(msg), "\"spawn_delay\":"));
    }
    natsMsg_Destroy(msg);
  }
  puts("the match has started");
  natsMsg_Destroy(msg);
  natsSubscription_Destroy(sub);
}

static void connect_to(const char *url) {
  natsOptions *options = NULL;
  natsInbox *unique = NULL;
  check(natsOptions_Create(&options), "options");
  check(natsOptions_SetURL(options, url), "the URL");
  check(natsOptions_SetMaxReconnect(options, -1), "options");
  check(natsOptions_SetReconnectWait(options, 250), "options");
  check(natsConnection_Connect(&conn, options), "connecting");
  natsOptions_Destroy(options);
  check(natsInbox_Create(&unique), "making an id");
  snprintf(run_id, sizeof run_id, "%s", strrchr(unique, '.') + 1);
  natsInbox_Destroy(unique);
}

int main(int argc, char **argv) {
  connect_to(argc > 1 ? argv[1] : "nats://127.0.0.1:4222");
  snprintf(lobby, sizeof lobby, "%s", argc > 2 ? argv[2] : run_id);

  command("\"type\":\"create\",\"settings\":{\"min_players\":2,\"countdown\":\"2s\"}");
  command("\"type\":\"join\",\"player\":\"ana\"");
  command("\"type\":\"join\",\"player\":\"bo\"");
  command("\"type\":\"pick_character\",\"player\":\"ana\",\"character\":\"warden\"");
  command("\"type\":\"pick_character\",\"player\":\"bo\",\"character\":\"viper\"");
  show_teams();

  /* A refusal is an answer, with a code and a sentence for the player. */
  natsMsg *reply = try_command("\"type\":\"switch_team\",\"player\":\"bo\",\"team\":0,\"by\":\"bo\"");
  if (has(reply, "\"ok\":false")) {
    const char *code = field(natsMsg_GetData(reply), "\"code\":\"");
    printf("bo may not switch: %.*s\n", (int)strcspn(code, "\""), code);
  }
  natsMsg_Destroy(reply);

  command("\"type\":\"ready\",\"player\":\"ana\"");
  command("\"type\":\"ready\",\"player\":\"bo\"");
  await_match();
  command("\"type\":\"spawn\",\"player\":\"ana\"");
  command("\"type\":\"spawn\",\"player\":\"bo\"");
  command("\"type\":\"end_match\"");
  command("\"type\":\"close\"");

  natsConnection_Destroy(conn);
  nats_Close();
  return 0;
}
