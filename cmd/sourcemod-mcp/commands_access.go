package main

// accessCommands is embedded in commandLine.
type accessCommands struct{}
