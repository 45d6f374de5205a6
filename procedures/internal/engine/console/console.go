// Package console reads what the game's console prints for any command.
package console

import "strings"

// Lacks reports whether output says that the game has no such command. Chat that strays into the output begins with a name.
func Lacks(output, command string) bool {
	return strings.Contains("\n"+output, "\nUnknown command \""+command+`"`)
}
