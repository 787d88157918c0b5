package main

import (
	"errors"
	"io"
	"log"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/migrate/export"
)

func init() { commands = append(commands, exportCommand) }

func exportCommand() *cobra.Command {
	var options export.Options
	var sources []string
	cmd := &cobra.Command{
		Use:   "export --out FILE [flags]",
		Short: "Write a Pulumi stack as a Terraform state",
		Long: "Write the Terraform state of every resource that Trestle serves in a stack. Run it in the Pulumi project.\n" +
			"Adopted resources have their old addresses, and `tofu state push` takes the file. The stack does not change.",
		Example: "  trestle export --out back.tfstate --hcl ../terraform/added.tf",
		Args:    expect(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Out == "" {
				return usageError(cmd, errors.New("expected --out"))
			}
			if options.Sources, err = pairs("--provider", sources); err != nil {
				return err
			}
			options.Report, options.Progress = cmd.OutOrStdout(), cmd.ErrOrStderr()
			// The libraries that find a registry trace their work in the standard log.
			log.SetOutput(io.Discard)
			return export.Run(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Out, "out", "", "the state's `file`, which only its owner can read")
	flags.StringVar(&options.HCL, "hcl", "", "a `file` for the configuration of what was added in Pulumi")
	flags.StringVar(&options.Stack, "stack", "", "the stack's `name`, by default the selected one")
	flags.StringArrayVar(&sources, "provider", nil, "the source of a package's provider, as `PACKAGE=HOST/NAMESPACE/TYPE`")
	return cmd
}
