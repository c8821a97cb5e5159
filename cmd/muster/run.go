package main

type scenarioCommands struct{}
