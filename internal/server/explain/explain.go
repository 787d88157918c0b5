// Package explain shows an author what a provider will see of some inputs. It takes them as far as the normalised
// config and its flatmap, and prints each step.
package explain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const usage = "usage: explain [--json] [--pre-check] [--config SETTINGS.json] TOKEN INPUTS.json"

// report is the output of --json.
type report struct {
	// Inputs holds what was given, under Terraform's names and in its shapes.
	Inputs any `json:"inputs"`
	// Config is the whole normalised config.
	Config any `json:"config"`
	// Flatmap is the config as the SDK reads it. Only a linked SDKv2 provider has one.
	Flatmap map[string]string `json:"flatmap"`
}

// subject is the resource, data source or ephemeral resource that is explained.
type subject struct {
	*shape.Entity
	token       string
	hasPreCheck bool
}

// Command runs "explain" with the arguments that follow that word.
func Command(args []string, provider *info.Provider, stdout io.Writer) error {
	flags := pflag.NewFlagSet("explain", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	asJSON, preCheck, settingsFile := flags.Bool("json", false, ""), flags.Bool("pre-check", false, ""), flags.String("config", "", "")
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprintln(stdout, usage)
		return err
	case err != nil:
		return fmt.Errorf("%w\n%s", err, usage)
	case flags.NArg() != 2:
		return errors.New(usage)
	}
	found, err := find(provider, flags.Arg(0))
	if err != nil {
		return err
	}
	given, err := readInputs(flags.Arg(1))
	if err != nil {
		return err
	}

	// A generated name is shown as that of a resource called "example", and is the same on every run.
	ctx := context.Background()
	defaults := inputs.Defaults{URN: resource.NewURN("stack", "project", "", tokens.Type(found.token), "example"), Seed: []byte(flags.Arg(0))}
	plugin := server.New(server.Options{Package: server.Package{Name: provider.Name, Info: provider}, Log: logToStderr})
	if defaults.Settings, err = assumeSettings(ctx, plugin, *settingsFile); err != nil {
		return err
	}
	if found.hasPreCheck && *preCheck {
		if given, err = plugin.PreCheck(ctx, defaults.URN, given); err != nil {
			return err
		}
	} else if found.hasPreCheck {
		logToStderr(ctx, diag.Warning, "", "the resource's PreCheckCallback is not run without --pre-check")
	}
	r, err := explain(ctx, found.Entity, defaults, given)
	if err != nil {
		return fmt.Errorf("%s: %w", flags.Arg(0), err)
	}
	if *asJSON {
		return writeJSON(stdout, r)
	}
	return r.writeText(stdout)
}

// assumeSettings returns the provider's settings with their defaults. The path may be empty.
func assumeSettings(ctx context.Context, plugin *server.Server, path string) (settings resource.PropertyMap, err error) {
	if path != "" {
		if settings, err = readInputs(path); err != nil {
			return nil, err
		}
	}
	return plugin.AssumeSettings(ctx, settings)
}

func logToStderr(_ context.Context, severity diag.Severity, _ resource.URN, message string) {
	_, _ = fmt.Fprintf(os.Stderr, "%s: %s\n", severity, message)
}

// find compiles the resource, data source or ephemeral resource that has the token, or the resource with that
// Terraform name. A token may also be in the short form that Pulumi's CLI shows, such as acme:index:Thing.
func find(provider *info.Provider, token string) (subject, error) {
	var known []string
	matches := func(candidate string) bool {
		known = append(known, candidate)
		return candidate != "" && tokenname.Key(candidate) == tokenname.Key(token)
	}
	for name, author := range provider.Resources {
		if author != nil && (matches(string(author.Tok)) || token == name) {
			compiled, err := shape.CompileResource(provider, name)
			if err != nil {
				return subject{}, err
			}
			return subject{&compiled.Entity, cmp.Or(string(author.Tok), token), author.PreCheckCallback != nil}, nil
		}
	}
	for category, entries := range map[tfshim.Category]map[string]*info.DataSource{
		tfshim.DataSources: provider.DataSources, tfshim.EphemeralResources: provider.EphemeralResources,
	} {
		for name, author := range entries {
			if author != nil && matches(string(author.Tok)) {
				compiled, err := shape.CompileDataSource(provider, category, name)
				return subject{Entity: compiled, token: string(author.Tok)}, err
			}
		}
	}
	slices.Sort(known)
	return subject{}, fmt.Errorf("no resource or data source has the token %q%s", token, shape.Suggest(token, known))
}

func explain(ctx context.Context, entity *shape.Entity, defaults inputs.Defaults, given resource.PropertyMap) (report, error) {
	root := entity.Root
	filled, problems := defaults.Apply(ctx, root, given)
	converted, more := marshal.ToTerraform(root, resource.NewProperty(filled), marshal.TypesOnly, nil)
	if err := append(problems, more...).Err(); err != nil {
		return report{}, err
	}
	config := normalize.Blocks(root.Field, converted)
	masked := mask(root, filled, config)

	r := report{Inputs: toJSON(mask(root, filled, converted), false), Config: toJSON(masked, true), Flatmap: map[string]string{}}
	if entity.Schema.Flatmap == nil {
		return r, nil
	}
	flat, err := entity.Schema.Flatmap(config)
	if err != nil {
		return report{}, err
	}
	r.Flatmap = maskFlatmap(root, flat, masked)
	return r, nil
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func (r report) writeText(w io.Writer) error {
	var text strings.Builder
	text.WriteString("Terraform inputs:\n")
	err := writeJSON(&text, r.Inputs)
	text.WriteString("\nConfig, normalised:\n")
	err = errors.Join(err, writeJSON(&text, r.Config))
	if len(r.Flatmap) > 0 {
		text.WriteString("\nFlatmap:\n")
	}
	for _, key := range slices.Sorted(maps.Keys(r.Flatmap)) {
		text.WriteString("  " + key + " = " + strconv.Quote(r.Flatmap[key]) + "\n")
	}
	_, writeErr := io.WriteString(w, text.String())
	return errors.Join(err, writeErr)
}
