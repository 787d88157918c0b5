// Package explain shows an author what a provider will see of some inputs. It takes them as far as the normalised
// config and its flatmap, and prints each step.
package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const usage = "usage: explain [--json] TOKEN INPUTS.json"

// report is the output of --json.
type report struct {
	// Inputs holds what was given, under Terraform's names and in its shapes.
	Inputs any `json:"inputs"`
	// Config is the whole normalised config.
	Config any `json:"config"`
	// Flatmap is the config as the SDK reads it. Only a linked SDKv2 provider has one.
	Flatmap map[string]string `json:"flatmap"`
}

// Command runs "explain" with the arguments that follow that word.
func Command(args []string, provider *info.Provider, stdout io.Writer) error {
	flags := pflag.NewFlagSet("explain", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	asJSON := flags.Bool("json", false, "")
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprintln(stdout, usage)
		return err
	case err != nil:
		return fmt.Errorf("%w\n%s", err, usage)
	case flags.NArg() != 2:
		return errors.New(usage)
	}
	token := flags.Arg(0)
	entity, err := find(provider, token)
	if err != nil {
		return err
	}
	given, err := readInputs(flags.Arg(1))
	if err != nil {
		return err
	}
	r, err := explain(entity, token, given)
	if err != nil {
		return fmt.Errorf("%s: %w", token, err)
	}
	if *asJSON {
		return writeJSON(stdout, r)
	}
	return r.writeText(stdout)
}

// find compiles the resource, data source or ephemeral resource that has the token, or the resource with that
// Terraform name. A token may also be in the short form that Pulumi's CLI shows, such as acme:index:Thing.
func find(provider *info.Provider, token string) (*shape.Entity, error) {
	var known []string
	matches := func(candidate string) bool {
		known = append(known, candidate)
		return candidate != "" && tokenname.Key(candidate) == tokenname.Key(token)
	}
	for name, author := range provider.Resources {
		if author != nil && (matches(string(author.Tok)) || token == name) {
			compiled, err := shape.CompileResource(provider, name)
			if err != nil {
				return nil, err
			}
			return &compiled.Entity, nil
		}
	}
	for category, entries := range map[tfshim.Category]map[string]*info.DataSource{
		tfshim.DataSources: provider.DataSources, tfshim.EphemeralResources: provider.EphemeralResources,
	} {
		for name, author := range entries {
			if author != nil && matches(string(author.Tok)) {
				return shape.CompileDataSource(provider, category, name)
			}
		}
	}
	slices.Sort(known)
	return nil, fmt.Errorf("no resource or data source has the token %q%s", token, shape.Suggest(token, known))
}

func explain(entity *shape.Entity, token string, given resource.PropertyMap) (report, error) {
	root := entity.Root
	// A generated name is shown as that of a resource called "example", and is the same on every run.
	defaults := inputs.Defaults{URN: resource.NewURN("stack", "project", "", tokens.Type(token), "example"), Seed: []byte(token)}
	filled, problems := defaults.Apply(context.Background(), root, given)
	converted, more := marshal.ToTerraform(root, resource.NewProperty(filled), marshal.Typed, nil)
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
