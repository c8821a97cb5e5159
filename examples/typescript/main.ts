// This game server plays one lobby from its creation to its close.
//
//   cd examples/typescript && npm ci && npm start -- [NATS_URL [LOBBY]]
import { randomUUID } from "node:crypto";
import { connect } from "@nats-io/transport-node";
import { Lobby, Refusal } from "./lobby.js";

interface Countdown {
  as_of: string;
  phase: string;
  spawn_delay: number;
  can_spawn: boolean;
}

async function play(lobby: Lobby): Promise<void> {
  await lobby.send("create", { settings: { min_players: 2, countdown: "2s" } });
  await lobby.send("join", { player: "ana" });
  await lobby.send("join", { player: "bo" });
  await lobby.send("pick_character", { player: "ana", character: "warden" });
  await lobby.send("pick_character", { player: "bo", character: "viper" });

  // Saying that ana's UI exists releases the notifications that were held for it.
  await lobby.send("ui_ready", { player: "ana" });
  for await (const { player, team } of lobby.notifications("ana")) {
    console.log(`ana sees ${player} on team ${team}`);
    if (player === "bo") break;
  }

  try {
    await lobby.send("switch_team", { player: "bo", team: 0, by: "bo" });
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "would_unbalance") throw error;
    console.log(`bo may not switch: ${error.code}`);
  }

  await lobby.send("ready", { player: "ana" });
  await lobby.send("ready", { player: "bo" });
  for await (const countdown of lobby.watch<Countdown>("countdown")) {
    if (countdown.can_spawn) break;
    if (countdown.phase === "closed") throw new Error("the lobby closed before its match");
    console.log(`spawning in ${countdown.spawn_delay}`);
  }
  console.log("the match has started");

  await lobby.send("spawn", { player: "ana" });
  await lobby.send("spawn", { player: "bo" });
  await lobby.send("end_match");
  await lobby.send("close");
}

const [servers = "nats://127.0.0.1:4222", id = `ts-${randomUUID()}`] = process.argv.slice(2);
const nats = await connect({ servers, maxReconnectAttempts: -1, reconnectTimeWait: 250 });
try {
  await play(new Lobby(nats, id));
} finally {
  await nats.close();
}
