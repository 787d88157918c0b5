package info

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Strategy gives tokens to a provider's members. Each function is called with every Terraform name of its kind that is
// not in IgnoreMappings, and with the author's entry or an empty one. It should keep a Tok that is set. An empty Tok
// leaves the member out.
type Strategy struct {
	// Resource, like DataSource, may be nil to name nothing of its kind.
	Resource ResourceStrategy
	// DataSource also names ephemeral resources, with "open" in place of its "get".
	DataSource DataSourceStrategy
	// Function defaults to the camel-cased name, in the index module of the package Provider.Name.
	Function FunctionStrategy
}

// ResourceStrategy fills in the entry of one resource.
type ResourceStrategy func(terraformName string, entry *Resource) error

// DataSourceStrategy fills in the entry of one data source.
type DataSourceStrategy func(terraformName string, entry *DataSource) error

// FunctionStrategy fills in the entry of one provider-defined function.
type FunctionStrategy func(terraformName string, entry *Function) error

// MustComputeTokens is ComputeTokens, and panics on an error.
func (p *Provider) MustComputeTokens(strategy Strategy) {
	if err := p.ComputeTokens(strategy); err != nil {
		panic(err)
	}
}

// ComputeTokens gives a token to each resource, data source, ephemeral resource, function and action that has none and is not
// in IgnoreMappings. Tokens that would collide, even ignoring case, get V2, V3 and so on in order of Terraform name.
// It builds no schema.
func (p *Provider) ComputeTokens(strategy Strategy) error {
	if p.P == nil {
		return errors.New("tokens cannot be computed before P is set")
	}
	if strategy.Function == nil {
		strategy.Function = p.standardFunction
	}
	if p.computed == nil {
		p.computed = map[memberID]computedToken{}
	}
	err := errors.Join(
		fill(p, tfshim.Resources, &p.Resources, strategy.Resource),
		fill(p, tfshim.DataSources, &p.DataSources, strategy.DataSource),
		fill(p, tfshim.EphemeralResources, &p.EphemeralResources, strategy.DataSource),
		fill(p, tfshim.Functions, &p.Functions, strategy.Function),
		p.fillActions(strategy.Resource),
	)
	if err != nil {
		return err
	}
	p.separate(p.members(), nil)
	return nil
}

func (p *Provider) standardFunction(name string, entry *Function) error {
	if entry.Tok == "" {
		entry.Tok = tokens.ModuleMember(tokenname.Make(p.Name, "index", tokenname.Camel(name)))
	}
	return nil
}

// fill runs a strategy over one category.
func fill[E any, P entry[E]](p *Provider, category tfshim.Category, entries *map[string]P, strategy func(string, P) error) error {
	if strategy == nil {
		return nil
	}
	names, err := p.P.Names(category)
	if err != nil {
		return err
	}
	var faults []error
	for _, name := range names {
		if slices.Contains(p.IgnoreMappings, name) {
			continue
		}
		e := (*entries)[name]
		if e == nil {
			e = new(E)
		}
		token := e.token()
		explicit := *token != ""
		if err := strategy(name, e); err != nil {
			faults = append(faults, fmt.Errorf("%s %q: %w", category, name, err))
			continue
		}
		if explicit || *token == "" {
			continue
		}
		if category == tfshim.EphemeralResources {
			_, _, member := tokenname.Split(*token)
			*token = tokenname.Rename(*token, "open"+tokenname.UpperFirst(withoutGet(member, name)))
		}
		p.computed[memberID{category, name}] = computedToken{wanted: *token, given: *token}
		put(entries, name, e)
	}
	return errors.Join(faults...)
}

// withoutGet takes the verb out of a data source's name. An author's strategy may have put a word before it, as in
// RandomgetBytes. A "get" that comes from the Terraform name, as in WidgetKey, is no verb.
func withoutGet(member, terraformName string) string {
	if rest, found := strings.CutPrefix(member, "get"); found {
		return rest
	}
	words := strings.ToLower(tokenname.Camel(terraformName))
	for i := range len(member) - len("get") {
		verb, rest := member[i:i+len("get")], strings.ToLower(member[i+len("get"):])
		if strings.EqualFold(verb, "get") && strings.HasSuffix(words, rest) && !strings.HasSuffix(words, "get"+rest) {
			return member[:i] + member[i+len("get"):]
		}
	}
	return member
}

func put[E any](entries *map[string]E, name string, entry E) {
	if *entries == nil {
		*entries = map[string]E{}
	}
	(*entries)[name] = entry
}
