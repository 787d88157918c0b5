package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
	"github.com/trestle-iac/trestle/internal/migrate/scaffold"
)

func init() { commands = append(commands, newCommand) }

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME --upstream MODULE",
		Short: "Write a new package that links a Terraform provider",
		Long: `Writes a package into the folder pulumi-NAME: provider/ with both mains and a first cross-test,
a Makefile and a README. It downloads the upstream module, and runs "go mod tidy".

Exits with 0 if the package is whole, 1 if something is left to do by hand, and 2 if it could not be written.`,
		Args: expect(1, "the package's name"),
	}
	var options scaffold.Options
	cmd.Flags().StringVar(&options.Upstream, "upstream", "", "the Terraform provider's Go `MODULE`, as PATH or PATH@VERSION, or its folder")
	cmd.Flags().StringVarP(&options.Folder, "out", "o", "", "the `DIR` to write to (default pulumi-NAME)")
	cmd.Flags().StringVar(&options.Repository, "repository", "", "the `PATH` that the package's Go modules start with (default example.com/pulumi-NAME)")
	checkout := checkoutFlag(cmd)
	_ = cmd.MarkFlagRequired("upstream") // It fails only for a flag that does not exist.

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		options.Name = args[0]
		if options.Trestle, err = gomod.Locate(*checkout); err != nil {
			return err
		}
		written, err := scaffold.Write(cmd.Context(), options)
		if err != nil {
			return err
		}
		var left []string
		for _, constructor := range written.Provider.Unlinked {
			left = append(left, "provider/resources.go: link the resources of "+constructor+" with protocol.Mux; only you can give its arguments")
		}
		if err := gomod.Tidy(cmd.Context(), filepath.Join(written.Folder, "provider")); err != nil {
			left = append(left, "provider/go.mod: "+err.Error())
		}
		var report strings.Builder
		list(&report, "Written in "+written.Folder, written.Files)
		list(&report, "Linked at "+written.Provider.Version, written.Provider.Halves())
		list(&report, "Left to do by hand", left)
		fmt.Fprintf(&report, "Build it with: make -C %s\n", written.Folder)
		if _, err = io.WriteString(cmd.OutOrStdout(), report.String()); err == nil && len(left) > 0 {
			return errFaults
		}
		return err
	}
	return cmd
}
