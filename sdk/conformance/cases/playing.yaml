name: a lobby screen gets each change
steps:
  - {who: ana, connect: {}}
  - {who: bo, connect: {}}
  - {who: ana, do: {quick_join: {mode: pair}}, keep: [lobby]}
  - {who: bo, do: {quick_join: {mode: pair}}, gives: {lobby: $lobby}}
  - {who: ana, sees: [{event: player_joined, id: bo, team: 1, color: "#F85149", can_damage: true}]}
  - {who: bo, do: {send: {command: {type: pick_character, character: viper, items: [gold]}}}}
  - {who: bo, do: {send: {command: {type: ready}}}}
  - {who: ana, sees: [{event: pick_changed, id: bo, character: viper}, {event: ready_changed, id: bo, ready: true}]}
  - who: ana
    looks: {me: ana, spawn_delay: -1, seconds_left: null, players: [{id: ana, color: "#2F81F7", can_damage: false}, {id: bo}]}
  - {who: ana, do: {send: {command: {type: ready}}}}
  - {who: bo, sees: [{event: stage_changed, stage: clock}, {event: stage_changed, stage: playing}]}
  - {who: bo, looks: {phase: started, spawn_delay: 0}}
  - {who: bo, do: {leave: {}}}
  - {who: bo, sees: [{event: left, reason: left}]}
  - {who: ana, sees: [{event: player_left, id: bo}]}
  - game: {type: close, note: Good night}
  - {who: ana, sees: [{event: left, reason: closed, note: Good night}]}
---
name: a private lobby is joined by its code
steps:
  - {who: ana, connect: {}}
  - {who: bo, connect: {}}
  - {who: ana, do: {create: {mode: secret}}, keep: [lobby, code]}
  - {who: bo, do: {join: {lobby: $lobby}}, fails: {code: lobby_not_found}}
  - {who: bo, do: {join_by_code: {code: $code}}, gives: {lobby: $lobby}}
  - {who: bo, do: {relay: {to: all, data: {say: "¡Hola! 🎉"}}}}
  - {who: ana, sees: [{event: relayed, from: bo, data: {say: "¡Hola! 🎉"}}]}
  - {who: ana, do: {relay: {to: {player: bo}, data: psst}}}
  - {who: bo, sees: [{event: relayed, from: ana, data: psst}]}
  - {who: ana, do: {send: {command: {type: kick, player: bo, note: Not today}}}}
  - {who: bo, sees: [{event: left, reason: kicked, note: Not today}]}
---
name: a refusal has its code and details, and holds nothing up
steps:
  - game: {type: create, settings: {max_team_size: 1}, players: [{player: bo}, {player: ana, reserve: 1m}]}
  - {who: ana, connect: {}}
  - {who: ana, sees: [{event: invited, lobby: $lobby}]}
  - {who: ana, do: {join: {lobby: $lobby}}}
  - {who: ana, do: {send: {command: {type: switch_team, team: 0}}}, fails: {code: team_full, details: {team: 0}}}
  - {who: ana, do: {send: {command: {type: switch_team, team: Nowhere}}}, fails: {code: unknown_team}}
  - {who: ana, do: {send: {command: {type: pick_character, character: $oversize}}}, fails: {code: too_large}}
  - {who: ana, do: {send: {command: {type: ready}}}}
  - {who: ana, never: {event: status, status: reconnecting}}
---
name: a staged start runs from the draft to the match
steps:
  - game:
      type: create
      settings: {draft: [{do: ban, team: 0}, {do: pick}], server_within: 1m, load_within: 1m, countdown: 0s}
      players: [{player: ana, reserve: 1m}]
  - {who: ana, connect: {}}
  - {who: ana, do: {join: {lobby: $lobby}}}
  - {who: ana, do: {send: {command: {type: ready}}}}
  - {who: ana, sees: [{event: stage_changed, stage: draft}, {event: turn_started, turn: 1, choosing: [ana]}]}
  - {who: ana, looks: {spawn_delay: -1, seconds_left: {between: [20, 31]}}}
  - {who: ana, do: {choose: {}}}
  - {who: ana, sees: [{event: turn_started, turn: 2}]}
  - {who: ana, do: {choose: {choice: viper}}}
  - {who: ana, sees: [{event: pick_changed, character: viper}, {event: stage_changed, stage: server}]}
  - game: {type: assign_server, attempt: 1, server: gs-1, address: "192.0.2.1:7777"}
  - {who: ana, sees: [{event: server_assigned, address: "192.0.2.1:7777"}]}
  - {who: ana, do: {loaded: {}}}
  - {who: ana, looks: {stage: playing}}
---
name: notifications flow after a join, a travel and a reconnect
steps:
  - game: {type: create, players: [{player: ana, reserve: 1m}]}
  - {who: ana, connect: {}}
  - {who: ana, do: {join: {lobby: $lobby}}}
  - {who: ana, sees: [{event: notification, player: ana, epoch: 0}]}
  - game: {type: travel, map: reef}
  - {who: ana, sees: [{event: travelled, map: reef}]}
  - game: {type: assign_team, player: ana, team: 1}
  - {who: ana, sees: [{event: team_changed, id: ana, team: 1}, {event: notification, player: ana, epoch: 1}]}
  - {who: ana, link: cut}
  - {who: ana, sees: [{event: status, status: reconnecting}, {event: status, status: connected}]}
  - game: {type: join, player: bo}
  - {who: ana, sees: [{event: notification, player: bo, epoch: 1}]}
---
name: the countdown runs on the service's clock
steps:
  - game: {type: create, settings: {countdown: 10m}, players: [{player: ana, reserve: 1m}]}
  - {who: ana, connect: {clock_ahead: 1500h}}
  - {who: ana, do: {join: {lobby: $lobby}}}
  - game: {type: start}
  - {who: ana, looks: {spawn_delay: {between: [598, 601]}}}
  - {who: ana, looks: {spawn_delay: {between: [590, 598]}, seconds_left: {between: [590, 598]}}}
