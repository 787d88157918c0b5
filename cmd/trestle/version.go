package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/anyprovider"
)

func init() { commands = append(commands, versionCommand) }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print Trestle's version", Args: expect(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), anyprovider.Version)
			return err
		},
	}
}
