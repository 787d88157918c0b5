package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// Options are those of `trestle adopt`.
type Options struct {
	// Folder is the Terraform root module, and Out the folder of the project, which must be new or empty.
	Folder, Out string
	// State is a file, "-" for Stdin, or empty for the folder's local state.
	State string
	// Project defaults to the name of Out. Stack may have an organization before a slash.
	Project, Stack  string
	SecretsProvider string
	Language        program.Language
	Variables       tfconfig.Variables
	// Settings and Ask are as in an Estate.
	Settings map[string]string
	Ask      func(name string, cause error) (string, error)
	// AllTypes keeps every resource type of a large provider in its SDK.
	AllTypes    bool
	SkipPreview bool

	Stdin io.Reader
	// Report takes the result, and Progress the steps on the way to it.
	Report, Progress io.Writer
}

// ErrNoPreview says that the project and its stack are whole, but that the preview failed. The report has the reason.
var ErrNoPreview = errors.New("the preview failed")

// Run adopts an estate. If it fails with any error but ErrNoPreview, it leaves neither a project nor a stack.
func Run(ctx context.Context, o Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	config, state, err := o.read()
	if err != nil {
		return err
	}
	cli, err := pulumicli.Find(o.Out, o.Stack)
	if err != nil {
		return err
	}
	p := &project{Options: o, cli: cli}
	if err := p.generate(ctx, config, state); err != nil {
		return err
	}
	if err := p.create(ctx); err != nil {
		return err
	}
	return p.finish(ctx)
}

var notInProjectName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// complete checks the options, and fills in their defaults.
func (o *Options) complete() error {
	if !slices.Contains(program.Languages, o.Language) {
		return fmt.Errorf("the language is yaml, typescript, python or go, not %q", o.Language)
	}
	out, err := filepath.Abs(o.Out)
	if err != nil {
		return err
	}
	o.Project = cmp.Or(o.Project, notInProjectName.ReplaceAllString(filepath.Base(out), "-"))
	if err := tokens.ValidateProjectName(o.Project); err != nil {
		return fmt.Errorf("%q cannot name a project: %w; give another with --project", o.Project, err)
	}
	if _, err := tokens.ParseStackName(o.stackName()); err != nil {
		return fmt.Errorf("%q cannot name a stack: %w", o.Stack, err)
	}
	if entries, err := os.ReadDir(o.Out); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; give --out a new folder", o.Out)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (o *Options) stackName() string { return o.Stack[strings.LastIndex(o.Stack, "/")+1:] }

// progress may be called from any goroutine.
func (p *project) progress(line string) {
	p.printing.Lock()
	defer p.printing.Unlock()
	_, _ = fmt.Fprintln(p.Progress, line)
}

func (o *Options) reportf(format string, args ...any) { _, _ = fmt.Fprintf(o.Report, format, args...) }

func (o *Options) read() (*tfconfig.Config, *tfstate.State, error) {
	config, err := tfconfig.Load(o.Folder, o.Variables)
	if err != nil {
		return nil, nil, err
	}
	name, source := "standard input", o.Stdin
	if o.State != "-" {
		if name = o.State; name == "" {
			if name, err = config.StatePath(); err != nil {
				return nil, nil, err
			}
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, nil, fmt.Errorf("reading the state: %w; give it with --state", err)
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	state, err := tfstate.Read(name, source)
	if err == nil && len(typesBySource(state)) == 0 {
		err = fmt.Errorf("%s has no resources to adopt", name)
	}
	return config, state, err
}

// typesBySource returns the addresses of the managed objects, by their provider's source and their type.
func typesBySource(state *tfstate.State) map[string]map[string][]tfstate.Address {
	sources := map[string]map[string][]tfstate.Address{}
	for _, object := range state.Objects() {
		if source, address := object.Provider.Source, object.Address; !address.IsData {
			if sources[source] == nil {
				sources[source] = map[string][]tfstate.Address{}
			}
			sources[source][address.Type] = append(sources[source][address.Type], address)
		}
	}
	return sources
}

// finish previews the stack, and reports.
func (p *project) finish(ctx context.Context) error {
	p.reportf("Adopted %s into the stack %s, with its project in %s.\n", tfstate.Count(len(p.converted.Record.Resources)), p.Stack, p.Out)
	err := p.preview(ctx)
	for address, reason := range p.converted.Reasons {
		p.converted.Notes[address] = append(p.converted.Notes[address], reason)
	}
	if len(p.converted.Notes) > 0 {
		p.reportf("\nNotes:\n")
	}
	for _, subject := range slices.Sorted(maps.Keys(p.converted.Notes)) {
		for _, note := range p.converted.Notes[subject] {
			p.reportf("  %s: %s\n", subject, note)
		}
	}
	p.reportf("\nTerraform's state still has these objects. Do not apply it again, except after `trestle export`.\n")
	return err
}
