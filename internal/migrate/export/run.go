package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// Options are those of `trestle export`, which works on the project around the working directory.
type Options struct {
	// Stack is empty for the selected stack.
	Stack string
	// Out is the state's file. HCL is that of the new resources' configuration, or empty.
	Out, HCL string
	// Sources is as in a Stack.
	Sources map[string]string
	// Report takes the result, and Progress any warning on the way to it.
	Report, Progress io.Writer
}

// Run exports a stack. It changes nothing in it.
func Run(ctx context.Context, o Options) error {
	stack, err := o.read(ctx)
	if err != nil {
		return err
	}
	host := anyprovider.NewHost("", false, func(severity diag.Severity, message string) {
		if severity != diag.Debug {
			_, _ = fmt.Fprintln(o.Progress, message)
		}
	})
	defer host.Close()
	stack.Open = func(ctx context.Context, parameter []byte, version string) (*info.Provider, error) {
		opened, err := host.OpenStored(ctx, parameter, version)
		return opened.Info, err
	}
	exported, err := Convert(ctx, stack)
	if err != nil {
		return err
	}
	urn := stack.Resources[0].URN
	exported.State.ExportedFrom = fmt.Sprintf("%s/%s", urn.Project(), urn.Stack())
	if stack.Record == nil {
		exported.Notes = append(exported.Notes, fmt.Sprintf("the project has no %s, so the state has a new lineage and new addresses; "+
			"if the stack was adopted under another name, rename that file and export again", record.FileName(string(urn.Stack()))))
	}
	return o.write(exported)
}

func (o Options) read(ctx context.Context) (stack Stack, err error) {
	for name, source := range o.Sources {
		if strings.Count(source, "/") != 2 {
			return stack, fmt.Errorf("the source of %s must be HOST/NAMESPACE/TYPE, not %q", name, source)
		}
	}
	here, err := os.Getwd()
	if err != nil {
		return stack, err
	}
	manifest, err := workspace.DetectProjectPathFrom(here)
	if err != nil {
		return stack, fmt.Errorf("run this in a Pulumi project: %w", err)
	}
	cli, err := pulumicli.Find(filepath.Dir(manifest), o.Stack)
	if err != nil {
		return stack, err
	}
	deployment, err := cli.Export(ctx)
	switch {
	case err != nil:
		return stack, err
	case len(deployment.PendingOperations) > 0:
		return stack, errors.New("an operation on the stack was interrupted, so it may lack an object; run `pulumi refresh` first")
	case len(deployment.Resources) == 0:
		return stack, errors.New("the stack is empty")
	}
	stack = Stack{Resources: deployment.Resources, Sources: o.Sources}
	if stack.Record, err = record.Read(cli.Dir, string(deployment.Resources[0].URN.Stack())); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return stack, err
}

func (o Options) write(exported *Exported) error {
	text, err := exported.State.Bytes()
	if err != nil {
		return err
	}
	if err := checkState(o.Out, exported.State); err != nil {
		return err
	}
	notes := exported.Notes
	if o.HCL != "" {
		more, err := o.writeHCL(exported)
		if err != nil {
			return err
		}
		notes = append(notes, more...)
	}
	if err := writeFile(o.Out, text, 0o600); err != nil {
		return err
	}

	var report bytes.Buffer
	fmt.Fprintf(&report, "Wrote %s to %s, with serial %d. The file holds secrets.\n",
		tfstate.Count(len(exported.objects)), o.Out, exported.State.Serial)
	added := "Added in Pulumi, and written to " + o.HCL
	if o.HCL == "" {
		added = "Added in Pulumi; Terraform will destroy these unless it has their blocks, which --hcl writes"
	}
	for _, section := range []struct {
		heading string
		lines   []string
	}{
		{added, exported.New},
		{"Changed in Pulumi; make the same changes to their blocks", exported.Changed},
		{"Deleted in Pulumi; take these out of the configuration", exported.Deleted},
		{"Left out", exported.LeftOut},
		{"Notes", notes},
	} {
		if len(section.lines) > 0 {
			fmt.Fprintf(&report, "\n%s:\n  %s\n", section.heading, strings.Join(slices.Sorted(slices.Values(section.lines)), "\n  "))
		}
	}
	_, err = report.WriteTo(o.Report)
	return err
}

// writeHCL writes the configuration and its secrets, and returns the notes on them.
func (o Options) writeHCL(exported *Exported) ([]string, error) {
	configuration, err := exported.HCL()
	if err != nil {
		return nil, err
	}
	secrets, heading := strings.TrimSuffix(o.HCL, filepath.Ext(o.HCL))+".auto.tfvars", heading(exported.State)
	hasSecrets := len(configuration.Secrets) > 0
	areOthers := map[string]bool{}
	for _, path := range []string{o.HCL, secrets} {
		if areOthers[path], err = isForeign(path, heading); err != nil {
			return nil, err
		}
		if areOthers[path] && (path == o.HCL || hasSecrets) {
			return nil, fmt.Errorf("%s exists, and no export of this stack wrote it; give --hcl a new file", path)
		}
		if filepath.Clean(path) == filepath.Clean(o.Out) {
			return nil, fmt.Errorf("--out and --hcl would both write %s", path)
		}
	}
	heading = append(heading, "\n\n"...)
	if err := writeFile(o.HCL, slices.Concat(heading, configuration.Text), 0o644); err != nil {
		return nil, err
	}
	if hasSecrets {
		note := secrets + " holds the secrets of " + o.HCL + "; do not commit it"
		return append(configuration.Notes, note), writeFile(secrets, slices.Concat(heading, configuration.Secrets), 0o600)
	}
	if !areOthers[secrets] {
		if err := os.Remove(secrets); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return configuration.Notes, nil
}
