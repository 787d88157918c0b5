// Command trestle is the tool for the authors and users of packages. Each command is in a file of its own, which only
// reads its flags and calls the package that does the work.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

const (
	exitFaults = 1
	exitError  = 2
)

// errFaults ends a command that has run, and has printed faults that it found. Any other error means it could not run.
var errFaults = errors.New("faults were found")

// commands holds the constructor of each top-level command. A command's file adds its own.
var commands []func() *cobra.Command

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	root := group("trestle", "Tools for Terraform providers that run under Pulumi")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(usageError)
	for _, command := range commands {
		root.AddCommand(command())
	}
	acceptEarlyCheckFlags(root)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args if this is nil
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errFaults):
		return exitFaults
	default:
		_, _ = fmt.Fprintln(stderr, "trestle:", err)
		return exitError
	}
}

// group returns a command that only holds others. Running it by itself is an error.
func group(name, summary string) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary, Args: cobra.ArbitraryArgs, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
		}
		return usageError(cmd, errors.New("expected a command"))
	}}
}

// expect demands a number of arguments, which the error describes as what.
func expect(count int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return usageError(cmd, errors.New("expected "+what))
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, cause error) error {
	return fmt.Errorf("%w\n\n%s", cause, cmd.UsageString())
}
