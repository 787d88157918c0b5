//go:build !linux && !windows

package binary

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
)

// startTied starts a command beside a watchdog, which kills it when a pipe that only this process holds is closed.
// Release ends the watchdog.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	watchdog := exec.Command("/bin/sh", "-c", `trap '' INT TERM HUP; read -r line; kill -9 "$0"`, strconv.Itoa(cmd.Process.Pid))
	if _, err = watchdog.StdinPipe(); err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting its watchdog: %w", err), cmd.Process.Kill(), cmd.Wait())
	}
	return func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}, nil
}
