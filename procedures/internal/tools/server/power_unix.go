//go:build unix

package server

import (
	"os/exec"
	"syscall"
)

// detach keeps a signal to our process group, such as Ctrl+C, from reaching a game that the command starts.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
