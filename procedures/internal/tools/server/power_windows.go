package server

import (
	"os/exec"
	"syscall"
)

// detach keeps Ctrl+C in our console from reaching a game that the command starts.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
