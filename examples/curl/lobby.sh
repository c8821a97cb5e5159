#!/bin/sh
# Plays one lobby from its creation to its close, over HTTP.
#
#   sh examples/curl/lobby.sh [HTTP_URL [LOBBY]]
#
# To need only curl it looks for fields with sed, which is sound only because it chooses every id itself.
set -eu

run=$(date +%s)-$$
url=${1:-http://127.0.0.1:8420}/v1/lobbies/${2:-curl-$run}
sent=0

# Sends the same request until there is an answer, and leaves that in $reply.
request() {
  for _ in $(seq 30); do
    if reply=$(curl --silent --show-error --max-time 10 "$@"); then
      case $reply in
        *'"code":"unavailable"'* | *'"code":"overloaded"'*) ;;
        *) return ;;
      esac
    fi
    sleep 1
  done
  echo "no answer from $url" >&2
  exit 1
}

# Gives a command its id once, so that however often it is sent, it runs once.
try_command() {
  sent=$((sent + 1))
  request "$url/commands" --header 'Content-Type: application/json' \
    --data "{\"id\": \"$run-$sent\", \"source\": \"curl-example\", $1}"
}

send() {
  try_command "$1"
  case $reply in
    *'"ok":true'*) ;;
    *) echo "refused: $reply" >&2 && exit 1 ;;
  esac
}

send '"type": "create", "settings": {"min_players": 2, "countdown": "2s"}'
send '"type": "join", "player": "ana"'
send '"type": "join", "player": "bo"'
send '"type": "pick_character", "player": "ana", "character": "warden"'
send '"type": "pick_character", "player": "bo", "character": "viper"'

# Saying that ana's UI exists releases the notifications that were held for it.
send '"type": "ui_ready", "player": "ana"'
request "$url/notifications?player=ana"
printf '%s\n' "$reply" | tr '{' '\n' | sed -n 's/.*"player":"\([a-z]*\)","team":\([0-9]*\).*/ana sees \1 on team \2/p'

# A refusal is an answer, with a code and a sentence for the player.
try_command '"type": "switch_team", "player": "bo", "team": 0, "by": "bo"'
printf '%s\n' "$reply" | sed -n 's/.*"code":"\([a-z_]*\)".*/bo may not switch: \1/p'

send '"type": "ready", "player": "ana"'
send '"type": "ready", "player": "bo"'

# The stream gives the views as they are, and then each change. It ends when the lobby closes.
curl --silent --show-error --no-buffer --max-time 60 "$url/stream" | {
  closed=false
  while read -r line; do
    case $line in
      *'"can_spawn":true'*)
        $closed && continue
        echo 'the match has started'
        send '"type": "spawn", "player": "ana"'
        send '"type": "spawn", "player": "bo"'
        send '"type": "end_match"'
        send '"type": "close"'
        closed=true
        ;;
      *'"phase":"countdown"'*) printf '%s\n' "$line" | sed 's/.*"spawn_delay":\([0-9]*\).*/spawning in \1/' ;;
    esac
  done
  $closed || { echo 'the stream ended before the match' >&2 && exit 1; }
}
