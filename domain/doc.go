// Package domain holds a lobby's rules: its commands, the events they cause and the records that store both.
//
// [Lobby.Step] decides a command and [Lobby.Apply] folds a stored record. Both are pure: the time and every
// other outside input arrive in an [Env]. Structs here gain fields over time, so write them with field names.
package domain
