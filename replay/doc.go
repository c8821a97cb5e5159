// Package replay rebuilds, explains and checks lobbies from their records, and runs scenarios.
//
// [Read] turns an exported history into records. A [Playback] folds one lobby's records, and gives at each the
// views, a [Story] for a timeline, a [Snapshot] to [Diff], and the sentences of [Playback.Why].
// A [Verifier] decides the records again, and [WhatIf] does so under other settings. An [Anonymizer] takes the
// people out of a history, and [ToScenario] turns one into a file for [ReadScenarios], whose scenarios run against
// any [Target]. Nothing here publishes or touches NATS.
//
// Sentences hold players' ids and names as they were sent. Escape them for the terminal or page that shows them.
package replay
