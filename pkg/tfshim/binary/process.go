package binary

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process runs a binary for go-plugin, whose own runner neither ties a child's life to its parent's nor retries.
type process struct {
	path   string
	env    []string
	stderr io.Writer

	stdoutReader *io.PipeReader
	stdoutWriter *io.PipeWriter

	handle *os.Process
	// state is set when exited is closed. By then all output has been written.
	state  *os.ProcessState
	exited chan struct{}
}

func newProcess(path string, env []string, stderr io.Writer) *process {
	p := &process{path: path, env: env, stderr: stderr, exited: make(chan struct{})}
	p.stdoutReader, p.stdoutWriter = io.Pipe()
	return p
}

func (p *process) Start(ctx context.Context) error {
	started := make(chan error)
	go func() {
		// Linux signals a child when the thread that started it ends, so that thread is held until the child is gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		cmd, release, err := p.launch(ctx)
		if err != nil {
			started <- err
			return
		}
		p.handle = cmd.Process
		started <- nil
		_ = cmd.Wait()
		release()
		p.state = cmd.ProcessState
		close(p.exited)
		_ = p.stdoutWriter.Close()
	}()
	return <-started
}

// launch retries while a file that was just installed is still open for writing, here or in another process.
func (p *process) launch(ctx context.Context) (cmd *exec.Cmd, release func(), err error) {
	for {
		cmd = exec.Command(p.path)
		// The delay bounds the wait for output from whatever the child left running.
		cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.env, p.stdoutWriter, p.stderr, time.Second
		if release, err = startTied(cmd); !errors.Is(err, syscall.ETXTBSY) || ctx.Err() != nil {
			return cmd, release, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (p *process) Wait(context.Context) error {
	<-p.exited
	return nil
}

func (p *process) Kill(context.Context) error {
	if p.handle == nil {
		return nil
	}
	return errors.Join(p.stdoutReader.Close(), p.handle.Kill())
}

func (p *process) ID() string {
	if p.handle == nil {
		return ""
	}
	return strconv.Itoa(p.handle.Pid)
}

func (p *process) Name() string                    { return p.path }
func (p *process) Stdout() io.ReadCloser           { return p.stdoutReader }
func (p *process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *process) Diagnose(context.Context) string { return "" }

func (p *process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (p *process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
