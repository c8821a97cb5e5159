#!/usr/bin/env bash
# Plays one ranked match against a running Muster: run.sh [NATS_URL]
set -euo pipefail
url=${1:-nats://127.0.0.1:4222}
bin=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; rm -r "$bin"' EXIT
cd "$(dirname "$0")"
go build -o "$bin" ./matchmaker ./gameserver ./player

"$bin/matchmaker" -nats "$url" &
"$bin/gameserver" -nats "$url" -crash server-1 &
"$bin/gameserver" -nats "$url" -crash server-2 &

"$bin/player" -nats "$url" -decline ana &
players=($!)
for name in bo cy di ed flo gus hal ida jo; do
  "$bin/player" -nats "$url" "$name" &
  players+=($!)
done
for player in "${players[@]}"; do
  wait "$player"
done
