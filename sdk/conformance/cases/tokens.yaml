name: a token is renewed before it expires, also after a failure to get one
steps:
  - {who: ana, connect: {tokens: [short, none, good]}}
  - {who: ana, sees: [{event: token_wanted}, {event: token_wanted}, {event: token_wanted}]}
  - wait: 2s # The first token has expired by now.
  - {who: ana, do: {quick_join: {mode: pair}}, keep: [lobby]}
  - {who: ana, never: {event: status, status: reconnecting}}
---
name: a token that has expired during an outage is replaced
steps:
  - {who: ana, connect: {tokens: [none, short, good]}}
  - {who: ana, link: down}
  - wait: 5s
  - {who: ana, link: up}
  - {who: ana, do: {quick_join: {mode: pair}}, keep: [lobby]}
---
name: a new token that is refused closes the client
steps:
  - {who: ana, start: {tokens: [forged]}}
  - {who: ana, do: {quick_join: {mode: pair}}, fails: {}}
  - {who: ana, sees: [{event: status, status: closed, code: unauthorized}]}
---
name: a first connection that never comes times out
steps:
  - {who: ana, start: {tokens: [none], timeout: 1}}
  - {who: ana, sees: [{event: status, status: closed, code: timeout}]}
