package adopt

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/gen/program"
)

// digest is what `pulumi preview --json` prints, less the resources' values.
type digest struct {
	Steps []struct {
		Op                          apitype.OpType
		URN                         resource.URN
		DiffReasons, ReplaceReasons []string
	}
	Diagnostics []struct {
		URN               resource.URN
		Message, Severity string
	}
}

// preview runs the program against the new stack, if it can be run, and reports what would change.
func (p *project) preview(ctx context.Context) error {
	runtime := p.Language.Runtime()
	next := "`pulumi install` and `pulumi preview`"
	if p.Language == program.YAML {
		next = "`pulumi preview`"
	}
	switch {
	case p.SkipPreview:
		p.reportf("The preview was skipped. Run %s in %s.\n", next, p.Out)
		return nil
	case len(p.converted.Unset) > 0:
		p.reportf("There is no preview, because the program needs settings that the state does not keep. Give them, as the notes say, and run %s.\n", next)
		return nil
	case !p.cli.HasLanguageHost(runtime.Name()):
		p.reportf("There is no preview, because this Pulumi CLI has no pulumi-language-%s. With one that has, run %s in %s.\n", runtime.Name(), next, p.Out)
		return nil
	}

	var printed []byte
	var err error
	if p.Language != program.YAML {
		p.progress("Installing the program's dependencies")
		_, err = p.cli.Run(ctx, nil, "install")
	}
	if err == nil {
		p.progress("Previewing")
		printed, err = p.cli.OnStack(ctx, nil, "preview", "--json", "--show-replacement-steps")
	}
	var result digest
	if err = cmp.Or(err, json.Unmarshal(printed, &result)); err == nil {
		p.reportChanges(result)
		return nil
	}
	p.reportf("The stack is whole, but it could not be previewed. Put this right, and run %s in %s:\n  %s\n", next, p.Out, indent(err.Error()))
	p.reportFailure(result)
	return ErrNoPreview
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// reportFailure gives a preview's errors. A program that fails by itself says why on its standard error.
func (p *project) reportFailure(result digest) {
	addresses := p.addresses()
	for _, d := range result.Diagnostics {
		if message := indent(colour.ReplaceAllString(d.Message, "")); message != "" && (d.Severity == "error" || d.Severity == "info#err") {
			p.reportf("  %s\n", strings.TrimPrefix(addresses[d.URN]+": "+message, ": "))
		}
	}
}

func indent(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") }

// addresses returns the Terraform address of each adopted resource.
func (p *project) addresses() map[resource.URN]string {
	addresses, records := map[resource.URN]string{}, p.converted.Record.Resources
	for _, r := range p.converted.Resources {
		if r.Provider != "" {
			addresses[r.URN], records = records[0].Address.String(), records[1:]
		}
	}
	return addresses
}

func (p *project) reportChanges(result digest) {
	addresses := p.addresses()
	// The preview has the last word on what changes.
	defer clear(p.converted.Reasons)
	// A replacement has several steps, and any of them may say what differs.
	differences := map[resource.URN][]string{}
	for _, step := range result.Steps {
		differences[step.URN] = slices.Concat(differences[step.URN], step.DiffReasons, step.ReplaceReasons)
	}
	replaced, stored := map[resource.URN]bool{}, map[resource.URN]apitype.ResourceV3{}
	for _, step := range result.Steps {
		replaced[step.URN] = replaced[step.URN] || step.Op == apitype.OpReplace
	}
	for _, r := range p.converted.Resources {
		stored[r.URN] = r
	}
	var lines []string
	for _, step := range result.Steps {
		if !slices.Contains([]apitype.OpType{apitype.OpCreate, apitype.OpUpdate, apitype.OpReplace, apitype.OpDelete}, step.Op) {
			continue
		}
		subject := cmp.Or(addresses[step.URN], string(step.URN))
		reason := p.converted.Reasons[subject]
		if reason == "" {
			reason = "something that it depends on changes"
			if properties := slices.Compact(slices.Sorted(slices.Values(differences[step.URN]))); len(properties) > 0 {
				reason = "the provider plans to change " + strings.Join(properties, ", ")
				for _, property := range properties {
					key := resource.PropertyKey(property[:strings.IndexAny(property+".", ".[")])
					for _, source := range stored[step.URN].PropertyDependencies[key] {
						if replaced[source] {
							reason = fmt.Sprintf("%s comes from %s, which is replaced", key, addresses[source])
						}
					}
				}
			}
		}
		lines = append(lines, fmt.Sprintf("  %s %s: %s\n", step.Op, subject, reason))
	}
	if len(lines) == 0 {
		p.reportf("The preview is empty.\n")
		return
	}
	slices.Sort(lines)
	p.reportf("The preview is not empty. `pulumi preview --diff` has the details:\n%s", strings.Join(lines, ""))
}
