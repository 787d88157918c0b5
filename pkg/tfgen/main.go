package tfgen

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/internal/gen/upgrade"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/shape/metadata"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

var targets = []string{"schema", "nodejs", "python", "go", "dotnet", "java", registryDocs}

// Main is the whole of the command pulumi-tfgen-NAME, and exits with status 1 on a failure. It takes the name, version
// and provider that tfbridge.Main does.
func Main(name, version string, provider info.Provider) {
	if err := run(name, version, &provider, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(name, version string, provider *info.Provider, args []string, stdout, stderr io.Writer) error {
	provider.Name = cmp.Or(provider.Name, name)
	command := "pulumi-tfgen-" + name
	flags := pflag.NewFlagSet(command, pflag.ContinueOnError)
	out := flags.StringP("out", "o", "", "the folder to write to (default sdk/TARGET, or docs for registry-docs)")
	overlays := flags.String("overlays", "", "the folder that holds the overlay files (default: where they are in the SDK)")
	skipDocs := flags.Bool("skip-docs", false, "do not read the Terraform provider's Markdown docs")
	skipExamples := flags.Bool("skip-examples", false, "leave the examples out of the docs")
	debug := flags.BoolP("debug", "d", false, "name every missing docs page, and every example that is left out")
	quiet := flags.BoolP("quiet", "q", false, "print errors only")
	acceptIdleFlags(flags)
	usage := fmt.Sprintf("usage: %s schema|nodejs|python|go|dotnet|java|registry-docs [flags]\n\n%s", command, flags.FlagUsages())
	flags.Usage = func() { _, _ = io.WriteString(stdout, usage) }

	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return fmt.Errorf("%w\n%s", err, usage)
	case flags.NArg() != 1 || !slices.Contains(targets, flags.Arg(0)):
		return fmt.Errorf("expected one thing to generate, but got %q\n%s", flags.Args(), usage)
	}
	target := flags.Arg(0)
	folder := cmp.Or(*out, filepath.Join("sdk", target))
	if *quiet {
		stdout, stderr = io.Discard, io.Discard
	}

	sink := diag.DefaultSink(stdout, stderr, diag.FormatOptions{Color: colors.Never})
	documenter := &documenter{skipDocs: *skipDocs, skipExamples: *skipExamples, detailed: *debug, sink: sink, report: stdout}
	spec, err := generateSchema(name, cmp.Or(version, provider.Version), provider, documenter)
	if err != nil {
		return err
	}
	if target == registryDocs {
		return documenter.writeIndex(cmp.Or(*out, "docs"), provider, &spec)
	}
	if err := documenter.finish(provider, &spec, target); err != nil {
		return err
	}
	schemaJSON, err := marshalSchema(spec)
	if err != nil {
		return err
	}
	pkg, err := bind(schemaJSON)
	if err != nil && !errors.Is(err, errOtherPackage) {
		return err
	}

	if target == "schema" {
		err = writeSchema(folder, schemaJSON, provider, sink)
	} else {
		err = sdk{
			language: target, tool: command + " " + target, name: name, provider: provider,
			schemaJSON: schemaJSON, pkg: pkg, folder: folder, overlays: *overlays,
		}.write()
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "Wrote %s (resources: %d, functions: %d, types: %d)\n",
		folder, len(spec.Resources), len(spec.Functions), len(spec.Types))
	return err
}

// acceptIdleFlags lets Makefiles written for Pulumi's bridge run unchanged.
func acceptIdleFlags(flags *pflag.FlagSet) {
	idle := pflag.NewFlagSet("", pflag.ContinueOnError)
	idle.Bool("logtostderr", false, "")
	idle.IntP("verbose", "v", 0, "")
	idle.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(idle)
}

// writeSchema writes the schema with the records that the next generation reads, and warns of upstream changes since the last.
func writeSchema(folder string, schemaJSON []byte, provider *info.Provider, sink diag.Sink) error {
	files := map[string][]byte{"schema.json": schemaJSON}
	record, err := history.Record(provider)
	if err != nil {
		return err
	}
	if record != nil {
		files[metadata.FileName] = record
	}
	fields, changes, err := upgrade.Check(provider, filepath.Join(folder, upgrade.FileName))
	if err != nil {
		return err
	}
	if fields != nil {
		files[upgrade.FileName] = fields
	}
	for _, change := range changes {
		sink.Warningf(diag.Message("", "%s"), change)
	}
	return writeFiles(folder, files)
}

func writeFiles(folder string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, files[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}
