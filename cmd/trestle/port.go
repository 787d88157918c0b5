package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
	"github.com/trestle-iac/trestle/internal/migrate/port"
)

func init() { commands = append(commands, portCommand) }

func portCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "port DIR",
		Short: "Move a package from Pulumi's Terraform bridge to Trestle",
		Long: `Rewrites the provider/ module of the package in DIR: its imports, the calls that are spelled
differently, and its go.mod. Then it runs "go mod tidy". A second run changes nothing.

Exits with 0 if the port is whole, 1 if something is left to do by hand, and 2 if it could not run.`,
		Args: expect(1, "one folder"),
	}
	checkout := checkoutFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the diff, and write nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		trestle, err := gomod.Locate(*checkout)
		if err != nil {
			return err
		}
		plan, err := port.New(args[0], trestle)
		if err != nil {
			return err
		}
		// A dry run's standard output is a patch, and nothing else.
		var report strings.Builder
		out := cmd.OutOrStdout()
		if *dryRun {
			if _, err := io.WriteString(out, plan.Diff()); err != nil {
				return err
			}
			out = cmd.ErrOrStderr()
		} else {
			if err := plan.Write(); err != nil {
				return err
			}
			plan.Tidy(cmd.Context())
			list(&report, "Rewritten", plan.Changed())
		}
		list(&report, "Removed", plan.Removed)
		list(&report, "Left to do by hand", plan.Left)
		if len(plan.Changed()) == 0 && len(plan.Left) == 0 {
			report.WriteString("The package is already ported.\n")
		}
		if _, err = io.WriteString(out, report.String()); err == nil && len(plan.Left) > 0 {
			return errFaults
		}
		return err
	}
	return cmd
}

func checkoutFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("trestle", "", "the `PATH` of a checkout of Trestle, which go.mod is pointed at")
}

// list writes a heading and its items, or nothing if there are none.
func list[Item any](report *strings.Builder, heading string, items []Item) {
	if len(items) > 0 {
		report.WriteString(heading + ":\n")
	}
	for _, item := range items {
		report.WriteString("  " + strings.ReplaceAll(fmt.Sprint(item), "\n", "\n    ") + "\n")
	}
}
