package binary

import (
	"os/exec"
	"syscall"
)

// startTied starts a command that the kernel kills when the calling thread ends.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return func() {}, cmd.Start()
}
