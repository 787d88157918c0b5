// Package pulumicli runs the Pulumi CLI on PATH. Adoption and export reach a stack only through it, so they work with
// any backend and any provider of secrets. A secret goes to the CLI on standard input, never in a file or an argument.
package pulumicli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CLI runs commands on one stack of a project.
type CLI struct {
	path string
	// Dir is the project's folder.
	Dir string
	// Stack is empty for the selected stack.
	Stack string
}

// Find returns the CLI on PATH.
func Find(dir, stack string) (CLI, error) {
	path, err := exec.LookPath("pulumi")
	if err != nil {
		return CLI{}, fmt.Errorf("the Pulumi CLI is needed: %w", err)
	}
	return CLI{path: path, Dir: dir, Stack: stack}, nil
}

// Run runs a command, and returns its standard output even if it fails. The error holds its standard error.
func (c CLI) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, c.path, slices.Concat([]string{"--non-interactive", "--color=never"}, args)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, bytes.NewReader(stdin), &stdout, &stderr
	// An interrupt lets the CLI release the stack's lock.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 30*time.Second
	if err := cmd.Run(); err != nil {
		return stdout.Bytes(), fmt.Errorf("pulumi %s: %w\n%s", strings.Join(args[:min(2, len(args))], " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), nil
}

// OnStack is Run for a command that takes the stack.
func (c CLI) OnStack(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	if c.Stack != "" {
		args = append(slices.Clip(args), "--stack="+c.Stack)
	}
	return c.Run(ctx, stdin, args...)
}

// SetSecret encrypts a value into the stack's configuration.
func (c CLI) SetSecret(ctx context.Context, key, value string) error {
	_, err := c.OnStack(ctx, []byte(value), "config", "set", "--secret", "--raw", key)
	return err
}

// Plugin is an entry in Pulumi's plugin cache.
type Plugin struct{ Name, Kind, Version string }

// Plugins lists Pulumi's plugin cache.
func (c CLI) Plugins(ctx context.Context) (plugins []Plugin, err error) {
	listed, err := c.Run(ctx, nil, "plugin", "ls", "--json")
	if err == nil {
		err = json.Unmarshal(listed, &plugins)
	}
	return plugins, err
}

// HasLanguageHost reports whether the CLI can run programs of a runtime, such as nodejs.
func (c CLI) HasLanguageHost(runtime string) bool {
	program := "pulumi-language-" + runtime
	target, _ := filepath.EvalSymlinks(c.path) // with no such path, PATH alone is searched
	return slices.ContainsFunc([]string{program, filepath.Join(filepath.Dir(target), program)}, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
}
