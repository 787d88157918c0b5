package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/trestle-iac/trestle/internal/gen/refcheck"
	"github.com/trestle-iac/trestle/internal/gen/schemadiff"
)

func init() { commands = append(commands, schemaCommand) }

func schemaCommand() *cobra.Command {
	cmd := group("schema", "Check and compare Pulumi schemas")
	cmd.AddCommand(schemaCheckCommand(), schemaDiffCommand())
	acceptEarlyCheckFlags(cmd)
	return cmd
}

// acceptEarlyCheckFlags lets the flags of "schema check" stand before its words. Cobra would take the word after a
// flag that it does not know for that flag's value.
func acceptEarlyCheckFlags(cmd *cobra.Command) {
	for _, name := range []string{"json", "fix"} {
		cmd.Flags().Bool(name, false, "")
		cmd.Flags().Lookup(name).Hidden = true
	}
}

func schemaCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check that every reference in a schema resolves",
		Long: `Checks that every reference in a Pulumi schema, in JSON or YAML, resolves.

Exits with 0 if no fault is left, 1 if one is, and 2 if the file cannot be checked.`,
		Args: expect(1, "one file"),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	fix := cmd.Flags().Bool("fix", false, "rewrite the references that have the wrong section or letter case")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		check := refcheck.File
		if *fix {
			check = refcheck.Fix
		}
		report, err := check(args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), report)
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), report.String())
		}
		if err == nil && report.Faults > 0 {
			return errFaults
		}
		return err
	}
	return cmd
}

func schemaDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Sort the changes between two schemas into breaking and harmless",
		Long: `Compares two Pulumi schemas, in JSON or YAML, by what programs depend on.

Exits with 0 if no change is breaking, 1 if one is, and 2 if a file cannot be read.`,
		Args: expect(2, "two files, the old schema and the new one"),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	asMarkdown := cmd.Flags().Bool("markdown", false, "print the report as Markdown, for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := schemadiff.Files(args[0], args[1])
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), report)
		case *asMarkdown:
			_, err = io.WriteString(cmd.OutOrStdout(), report.Markdown())
		default:
			_, err = io.WriteString(cmd.OutOrStdout(), report.String())
		}
		if err == nil && len(report.Breaking) > 0 {
			return errFaults
		}
		return err
	}
	return cmd
}

func printJSON[Report any](w io.Writer, report Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
