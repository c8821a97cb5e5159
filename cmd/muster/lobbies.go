package main

type lobbyCommands struct {
	Version versionCommand `cmd:"" help:"Print this program's version."`
}
