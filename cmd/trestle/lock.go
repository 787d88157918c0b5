package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
)

func init() { commands = append(commands, lockCommand) }

func lockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lock",
		Short: "Record the version and the checksums of each provider of a project",
		Long: `Writes or updates .terraform.lock.hcl beside Pulumi.yaml, for the packages that come from a registry or a mirror.
A provider keeps its version for as long as that meets the package's constraint.`,
		Args: expect(0, "no arguments"),
	}
	var options registry.LockOptions
	cmd.Flags().StringSliceVar(&options.Platforms, "platform", nil, "hash the package for this `OS_ARCH`; may be repeated (default: this machine's)")
	cmd.Flags().BoolVar(&options.Upgrade, "upgrade", false, "take the newest versions that meet the constraints")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// The libraries that find a registry trace their work in the standard log.
		log.SetOutput(io.Discard)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		defer stop()
		return anyprovider.Lock(ctx, ".", options,
			func(line string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), line) },
			func(line string) { _, _ = fmt.Fprintln(cmd.ErrOrStderr(), "warning:", line) })
	}
	return cmd
}
