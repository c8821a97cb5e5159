package main

type lobbyCommands struct{}
