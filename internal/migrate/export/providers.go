package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// guessedPrefix comes before the type of a provider whose source is not known.
const guessedPrefix = "registry.opentofu.org/hashicorp/"

// provider is a provider resource of the stack.
type provider struct {
	urn    resource.URN
	inputs resource.PropertyMap
	// pkg is nil unless the any-provider plugin serves it.
	pkg *servedPackage
	// Provider is set when the first object needs it. isNew says that the record did not have it.
	record.Provider
	isNew bool
}

// servedPackage is a package of the any-provider plugin.
type servedPackage struct {
	*info.Provider
	// types holds each resource's Terraform type by its token, and shapes those that have been compiled.
	types    map[tokens.Type]string
	shapes   map[tokens.Type]*shape.Resource
	isAction map[tokens.Type]bool
}

func (e *exporter) readProvider(ctx context.Context, r apitype.ResourceV3) (err error) {
	p := &provider{urn: r.URN}
	e.providersByURN[r.URN] = p
	if p.inputs, err = pulumicli.Deserialize(r.Inputs); err != nil {
		return err
	}
	// Pulumi's own any-provider plugin stores the same state, and Trestle may be installed under its name.
	name := tokens.Package(r.Type.Name())
	if plugin, err := providers.GetProviderName(name, p.inputs); err != nil || plugin != "trestle" && plugin != "terraform-provider" {
		return err
	}
	stored, err := providers.GetProviderParameterization(name, p.inputs)
	if err != nil || stored == nil {
		return err
	}
	if p.pkg = e.packages[string(stored.Value)]; p.pkg != nil {
		return nil
	}
	p.pkg = &servedPackage{types: map[tokens.Type]string{}, shapes: map[tokens.Type]*shape.Resource{}, isAction: map[tokens.Type]bool{}}
	if p.pkg.Provider, err = e.Open(ctx, stored.Value, stored.Version.String()); err != nil {
		return err
	}
	for name, entry := range p.pkg.Resources {
		p.pkg.types[entry.Tok] = name
	}
	for _, entry := range p.pkg.Actions {
		p.pkg.isAction[tokens.Type(entry.Tok)] = true
	}
	e.packages[string(stored.Value)] = p.pkg
	return nil
}

func (p *servedPackage) resource(token tokens.Type) (_ *shape.Resource, err error) {
	if p.types[token] == "" {
		return nil, fmt.Errorf("the package %s has no such type", p.Name)
	}
	if p.shapes[token] == nil {
		p.shapes[token], err = shape.CompileResource(p.Provider, p.types[token])
	}
	return p.shapes[token], err
}

// settings returns the shape of a served provider's configuration, and its settings as a program would give them.
func (p *provider) settings() (*shape.Shape, resource.PropertyMap, error) {
	entity, err := shape.CompileConfig(p.pkg.Provider)
	if err != nil {
		return nil, nil, err
	}
	return entity.Root, server.DecodeSettings(entity.Root, p.inputs), nil
}

// noteEditedProviders lists each adopted provider whose plain settings have changed. With the old ones, Terraform may
// look for its objects in another place.
func (e *exporter) noteEditedProviders() error {
	for _, p := range e.providers {
		if p.InputsDigest == "" || p.pkg == nil {
			continue
		}
		_, settings, err := p.settings()
		if err != nil {
			return err
		}
		if line := "the provider " + p.Name; record.InputsDigest(settings) != p.InputsDigest && !slices.Contains(e.Changed, line) {
			e.Changed = append(e.Changed, line)
		}
	}
	return nil
}

// addressOf returns the address of a provider's configuration. One that the record lacks gets a block in the root module,
// with an alias unless it is the package's default provider.
func (e *exporter) addressOf(p *provider, resourceType string) tfstate.Provider {
	if !p.Address.IsZero() {
		return p.Address
	}
	e.providers = append(e.providers, p)
	key := record.ProviderKey(p.urn)
	if p.Provider = e.Record.Providers[key]; !p.Address.IsZero() {
		return p.Address
	}
	pkgName, name, _ := strings.Cut(key, "/")
	p.isNew, p.Address.Source = true, e.Sources[pkgName]
	if p.pkg != nil {
		p.Address.Source = cmp.Or(p.Address.Source, p.pkg.Address)
	}
	if p.Address.Source == "" {
		prefix, _, _ := strings.Cut(resourceType, "_")
		p.Address.Source = guessedPrefix + prefix
		e.Notes = append(e.Notes, fmt.Sprintf("the stack does not say where the provider of %s comes from, so the state has %s; "+
			"give another with --provider %[1]s=HOST/NAMESPACE/TYPE", pkgName, p.Address.Source))
	}
	p.Name = p.Address.Type()
	if name != record.DefaultProvider {
		taken := names{}
		for _, other := range e.Record.Providers {
			taken[other.Name] = 1
		}
		for _, other := range e.providers {
			taken[other.Name] = 1
		}
		p.Address.Alias = taken.free(p.Name+".", name)
		p.Name += "." + p.Address.Alias
	}
	return p.Address
}
