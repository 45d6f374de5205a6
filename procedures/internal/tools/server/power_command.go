package server

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// maxOutputBytes is how much of a command's output is shown.
const maxOutputBytes = 2000

// A command is a program of the config that has been started.
type command struct {
	log   *os.File
	ended chan struct{}
	err   error // set before ended is closed
}

// startCommand runs an argument list with no shell. It prints to a file, since a
// game that it leaves running would die of a pipe that closes when we exit.
func startCommand(args []string, dir string) (*command, error) {
	log, err := os.CreateTemp("", "sourcemod-mcp-power-")
	if err != nil {
		return nil, err
	}
	c := &command{log: log, ended: make(chan struct{})}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	// The game would inherit our passwords, and any plugin can read its environment.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SM_RCON_PASSWORD=") || strings.HasPrefix(entry, "SM_REMOTE_PASSWORD=")
	})
	detach(cmd)
	if err := cmd.Start(); err != nil {
		c.output()
		return nil, err
	}
	go func() {
		c.err = cmd.Wait()
		close(c.ended)
	}()
	return c, nil
}

func (c *command) status() (ended bool, failure error) {
	select {
	case <-c.ended:
		return true, c.err
	default:
		return false, nil
	}
}

// output returns the last whole lines that were printed, and deletes the file. Call it once.
func (c *command) output() string {
	defer os.Remove(c.log.Name())
	defer c.log.Close()
	info, err := c.log.Stat()
	if err != nil {
		return ""
	}
	from := max(0, info.Size()-maxOutputBytes)
	data, _ := io.ReadAll(io.NewSectionReader(c.log, from, maxOutputBytes)) // the verdict does not depend on it
	text := string(data)
	if from > 0 { // a password that is cut in two would not be masked
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}
