package anyprovider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/internal/server/explain"
)

const explainUsage = "usage: explain --provider PATH [flags] TOKEN INPUTS.json\n"

// Explain runs the explain command, with the arguments that follow that word, on the provider that --provider names.
func (p *Plugin) Explain(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	param := &parameter{}
	flags := param.flags()
	source := flags.String("provider", "", "the provider's `path`, or its registry source")
	constraint := flags.String("provider-version", "", "a version `constraint` for a registry source")
	asJSON := flags.Bool("json", false, "print JSON")
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprint(stdout, explainUsage, flags.FlagUsages())
		return err
	case err != nil:
	case flags.NArg() != 2:
		err = errors.New("a token and a file of inputs are needed")
	case *constraint != "":
		err = param.setSource([]string{*source, *constraint})
	default:
		err = param.setSource([]string{*source})
	}
	if err = errors.Join(err, param.validate()); err != nil {
		return fmt.Errorf("%w\n%s%s", err, explainUsage, flags.FlagUsages())
	}
	// The libraries that find a registry trace their work in the standard log.
	log.SetOutput(io.Discard)
	provider, err := p.open(ctx, param, func(severity diag.Severity, message string) {
		if severity != diag.Debug {
			_, _ = fmt.Fprintf(stderr, "%s: %s\n", severity, message)
		}
	})
	if err != nil {
		return err
	}
	rest := flags.Args()
	if *asJSON {
		rest = append([]string{"--json"}, rest...)
	}
	return explain.Command(rest, provider, stdout)
}
