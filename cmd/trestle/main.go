// Command trestle checks Pulumi schemas.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/internal/gen/refcheck"
)

const (
	exitFaults = 1
	exitError  = 2
)

const usage = `Usage: trestle schema check [--json] [--fix] FILE

Checks that every reference in a Pulumi schema, in JSON or YAML, resolves.

  --json  print the report as JSON
  --fix   rewrite the references that have the wrong section or letter case

Exits with 0 if no fault is left, 1 if one is, and 2 if the file cannot be checked.
`

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	fail := func(format string, values ...any) int {
		_, _ = fmt.Fprintf(stderr, "trestle: "+format, values...)
		return exitError
	}
	flags := pflag.NewFlagSet("trestle", pflag.ContinueOnError)
	asJSON, fix, help := flags.Bool("json", false, ""), flags.Bool("fix", false, ""), flags.BoolP("help", "h", false, "")
	err := flags.Parse(args)
	switch {
	case err != nil:
		return fail("%v\n\n%s", err, usage)
	case *help || flags.Arg(0) == "help":
		_, _ = io.WriteString(stdout, usage)
		return 0
	case flags.Arg(0) != "schema" || flags.Arg(1) != "check":
		return fail("expected the command \"schema check\"\n\n%s", usage)
	case flags.NArg() != 3:
		return fail("expected one file\n\n%s", usage)
	}

	check := refcheck.File
	if *fix {
		check = refcheck.Fix
	}
	report, err := check(flags.Arg(2))
	if err != nil {
		return fail("%v\n", err)
	}
	if *asJSON {
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		_, err = io.WriteString(stdout, report.String())
	}
	switch {
	case err != nil:
		return fail("%v\n", err)
	case report.Faults > 0:
		return exitFaults
	}
	return 0
}
