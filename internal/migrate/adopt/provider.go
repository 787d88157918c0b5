package adopt

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/google/uuid"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// provider is one configuration of a Terraform provider. The root module's block with no alias becomes the stack's
// default provider, unless a setting comes from a resource. Any other is a resource of the program.
type provider struct {
	address tfstate.Provider
	pkg     *Package
	config  tfconfig.Provider
	root    *shape.Shape
	// isUsed says that some object has this provider.
	isUsed bool
	// sources holds the addresses of the blocks that its settings come from, and isUsing those that they refer to.
	sources []string
	isUsing map[*block]bool
	// settings are as a program gives them, and checked as a stack stores them.
	settings, checked resource.PropertyMap
	server            *server.Server

	urn resource.URN
	// identifier is empty for a default provider.
	identifier string
	// reference is set once the provider is in the stack.
	reference string
}

// isOnlySettings reports whether the provider is a default one that nothing uses, which a stack does not hold.
func (p *provider) isOnlySettings() bool { return p.identifier == "" && !p.isUsed }

func (c *converter) providerAt(address tfstate.Provider) *provider {
	key := address.String()
	if c.providers[key] == nil {
		c.providers[key] = &provider{address: address, pkg: c.Packages[address.Source], isUsing: map[*block]bool{}}
	}
	return c.providers[key]
}

func (c *converter) sortedProviders() (sorted []*provider) {
	for _, key := range slices.Sorted(maps.Keys(c.providers)) {
		sorted = append(sorted, c.providers[key])
	}
	return sorted
}

// startProviders evaluates every provider's settings, and then configures each. Every setting that is lacking is
// reported at once.
func (c *converter) startProviders(ctx context.Context) error {
	for source := range c.Packages {
		c.providerAt(tfstate.Provider{Source: source})
		for _, alias := range c.Config.Aliases(source) {
			c.providerAt(tfstate.Provider{Source: source, Alias: alias})
		}
	}
	for _, b := range c.ordered {
		for _, in := range b.instances {
			in.provider.isUsed = true
		}
	}
	unknown := maps.Clone(c.Settings)
	var lacking []string
	for _, p := range c.sortedProviders() {
		more, err := c.evaluate(p, unknown)
		if err != nil {
			return err
		}
		// Terraform does not configure a provider that nothing uses, so its block need not be whole.
		if !p.isUsed && (len(more) > 0 || len(p.settings) == 0) {
			delete(c.providers, p.address.String())
			continue
		}
		lacking = append(lacking, more...)
	}
	if len(unknown) > 0 {
		return fmt.Errorf("--set names no setting of a provider: %s", strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
	if len(lacking) > 0 {
		return fmt.Errorf("these settings cannot be evaluated; give each with --set NAME=VALUE, or a variable's value with "+
			"--var, --var-file or TF_VAR_:\n  %s", strings.Join(lacking, "\n  "))
	}
	for _, p := range c.sortedProviders() {
		if c.nameProvider(p); p.isOnlySettings() {
			continue
		}
		c.Progress("Configuring the provider " + p.config.Name)
		var err error
		if p.server, err = p.pkg.Start(ctx); err == nil {
			p.checked, err = p.server.AdoptSettings(about(ctx, "the provider "+p.config.Name), p.urn, p.settings)
		}
		if err != nil {
			return fmt.Errorf("the provider %s: %w", p.config.Name, err)
		}
	}
	return nil
}

// credential matches the names of settings that are secret, though many providers do not mark them so.
var credential = regexp.MustCompile(`(?i)(^|[_-])(password|passphrase|secret|token|credentials?|authorization|(access|api|client|private|secret)[_-]?key)$`)

// credentialText matches a password in a URL or a connection string, and a private key.
var credentialText = regexp.MustCompile(`://[^/\s]*:[^/\s]+@|(?i:\b(password|pwd)=[^\s;&])|PRIVATE KEY-----`)

// holdsCredential reports whether any text in a value, or any key of a map, is that of a credential.
func holdsCredential(v cty.Value) bool {
	for _, part := range cty.DeepValues(v) {
		if part.IsNull() {
			continue
		}
		if part.Type() == cty.String && credentialText.MatchString(part.AsString()) {
			return true
		}
		if part.Type().IsMapType() && slices.ContainsFunc(slices.Collect(maps.Keys(part.AsValueMap())), credential.MatchString) {
			return true
		}
	}
	return false
}

// evaluate finds a provider's settings, and describes those that it could not. It deletes from unknown the user's
// settings that it takes.
func (c *converter) evaluate(p *provider, unknown map[string]string) (lacking []string, err error) {
	entity, err := shape.CompileConfig(p.pkg.Info)
	if err != nil {
		return nil, err
	}
	p.root, p.settings = entity.Root, resource.PropertyMap{}
	if p.config, err = c.Config.Provider(p.address, p.root.Field); err != nil {
		return nil, err
	}
	for _, member := range p.root.Members {
		name := p.config.Name + "." + member.TerraformName
		setting, isSet := p.config.Settings[member.TerraformName]
		text, isGiven := c.Settings[name]
		delete(unknown, name)
		if !isGiven && setting.Err != nil && p.isUsed && c.Ask != nil {
			if text, err = c.Ask(name, setting.Err); err != nil {
				return nil, err
			}
			isGiven = true
		}
		switch {
		case isGiven:
			if setting.Value, err = parseSetting(name, member.Field, text); err != nil {
				return nil, err
			}
			// It may stand for a sensitive variable.
			if setting.Err != nil {
				setting.Value = setting.Value.Mark(tfstate.Sensitive)
			}
		case !isSet:
			continue
		case setting.Err != nil:
			lacking = append(lacking, fmt.Sprintf("%s: %v", name, setting.Err))
			continue
		default:
			p.sources = append(p.sources, slices.Sorted(maps.Keys(setting.Origins.Blocks))...)
		}
		if input := settingOf(member, setting.Value); !marshal.Bare(input).IsNull() {
			p.settings[member.Name] = input
		}
	}
	return lacking, nil
}

func parseSetting(name string, field *tfshim.Field, text string) (v cty.Value, err error) {
	if v = cty.StringVal(text); !field.Type().IsPrimitiveType() {
		if v, err = tfconfig.ParseValue(name, text); err != nil {
			return v, err
		}
		if field.IsSequence() && v.Type().IsObjectType() {
			v = cty.TupleVal([]cty.Value{v})
		}
	}
	if v, err = tfconfig.Fit(v, field); err != nil {
		return v, fmt.Errorf("the value for %s does not fit: %w", name, err)
	}
	return v, nil
}

// settingOf converts a setting. It is secret as a whole if any part of it is, which is how a stack stores it.
func settingOf(member *shape.Shape, marked cty.Value) resource.PropertyValue {
	v, marks := marked.UnmarkDeep()
	isSecret := len(marks) > 0 || holdsCredential(v)
	note := func(_ string, s *shape.Shape, v cty.Value) bool {
		isSecret = isSecret || !v.IsNull() && (s.Secret || credential.MatchString(s.TerraformName) && s.Kind == tfshim.String)
		return true
	}
	note("", member, v)
	input := marshal.Input(member, values.SetsToLists(member, v), note)
	if isSecret {
		return resource.MakeSecret(input)
	}
	return input
}

func (c *converter) nameProvider(p *provider) {
	token := "pulumi:providers:" + p.pkg.Name
	if p.address.Alias == "" && len(p.address.Module) == 0 && len(p.sources) == 0 {
		base := p.pkg.Plugin
		request := providers.NewProviderRequest(tokens.Package(base.Name), &base.Version, base.DownloadURL, nil, p.pkg.parameterization())
		p.urn = c.urn(token, request.DefaultName())
		return
	}
	words := slices.Concat([]string{p.pkg.Name}, p.address.Module.Names(), []string{p.address.Alias, p.address.Key.Text()})
	p.urn, p.identifier = c.urn(token, c.freeName(token, joinWords(words))), c.builder.Identifier(joinWords(append(words, "provider")))
}

// declareProvider puts a provider into the stack, and into the program or the stack's configuration, once.
func (c *converter) declareProvider(p *provider) {
	if p.reference != "" {
		return
	}
	stored := apitype.ResourceV3{URN: p.urn, Custom: true, ID: resource.ID(uuid.NewString())}
	p.reference = string(p.urn) + resource.URNNameDelimiter + string(stored.ID)

	if p.identifier == "" {
		for key, setting := range p.settings {
			c.StackConfig[resource.PropertyKey(p.pkg.Name+":")+key] = setting
			text, _ := marshal.Bare(setting).V.(string)
			(&expresser{converter: c, subject: p.config.Name, namesFile: c.Config.HasFile(text)}).noteFiles(key)
		}
	} else {
		declared := program.Resource{Identifier: p.identifier, Name: p.urn.Name(), Token: string(p.urn.Type())}
		var referred []*instance
		for _, key := range p.settings.StableKeys() {
			member := p.root.Member(key)
			e := expresser{converter: c, subject: p.config.Name}
			if origins := p.config.Settings[member.TerraformName].Origins; origins != nil {
				e.finder = c.newFinder(tfstate.Address{Module: p.address.Module}, nil, origins)
			}
			code, given := e.express(p.identifier+"-"+string(key), member, p.settings[key], false)
			declared.Inputs, referred = append(declared.Inputs, program.Property{Name: string(key), Value: code}), append(referred, e.used...)
			e.noteFiles(key)
			if given.ContainsSecrets() {
				p.checked[key] = marshal.Secret(p.checked[key])
			}
		}
		for _, target := range referred {
			p.isUsing[target.block] = true
		}
		stored.Parent, stored.Dependencies = c.stackURN, urnsOf(referred)
		c.builder.AddResource(declared)
	}

	recorded := record.Provider{Address: p.address, Name: p.config.Name}
	if !p.isOnlySettings() {
		recorded.InputsDigest = record.InputsDigest(server.DecodeSettings(p.root, p.checked))
	}
	if c.Record.Providers[record.ProviderKey(p.urn)] = recorded; p.isOnlySettings() {
		return
	}
	inputs, base := p.checked.Copy(), p.pkg.Plugin
	providers.SetProviderVersion(inputs, &base.Version)
	providers.SetProviderName(inputs, tokens.Package(base.Name))
	if base.DownloadURL != "" {
		providers.SetProviderURL(inputs, base.DownloadURL)
	}
	providers.SetProviderParameterization(inputs, p.pkg.parameterization())
	// The engine gives a provider of the program the plugin's version, unless the SDK sends the package's, as only Go's does.
	if p.identifier != "" && c.Language != program.Go {
		providers.SetProviderVersion(inputs, &base.Version)
	}
	stored.Inputs = pulumicli.Serialize(inputs)
	delete(inputs, "__internal")
	stored.Outputs = pulumicli.Serialize(inputs)
	c.addResource(stored)
}

// Package is a Terraform provider as a Pulumi package.
type Package struct {
	server.Package
	// Plugin serves the package when it is given the Parameter.
	Plugin    Plugin
	Parameter []byte
	// Start returns a new server of the package, which is yet to be configured.
	Start func(context.Context) (*server.Server, error)
}

// Plugin is the any-provider plugin, as a project names it.
type Plugin struct {
	Name        string
	Version     semver.Version
	DownloadURL string
}

func (p *Package) parameterization() *workspace.Parameterization {
	version, _ := semver.ParseTolerant(p.Version) // it is a locked version
	return &workspace.Parameterization{Name: p.Name, Version: version, Value: p.Parameter}
}

func (p *Package) token(terraformType string) string {
	return string(p.Info.Resources[terraformType].Tok)
}
