// Package schemagen builds the Pulumi schema of a provider. It imports no language generator, and leaves the examples
// in its descriptions as HCL.
package schemagen

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/refcheck"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// generator holds one package's schema while it is built.
type generator struct {
	provider *info.Provider
	library  *docs.Library
	sink     diag.Sink
	spec     pschema.PackageSpec

	// resourceTokens holds the token of every resource, known before any is generated.
	resourceTokens map[string]bool
	// resourceNames and dataSourceNames map Terraform names to what Pulumi's docs call them.
	resourceNames, dataSourceNames map[string]string
	// layouts numbers each distinct object type, and claims holds the type that has each lower-cased token.
	layouts map[string]int
	claims  map[string]claim
	// settings is the provider's configuration, which is generated first.
	settings *shape.Shape
	// overrides holds the tokens that authors' overrides name, to explain a reference that does not resolve.
	overrides []namedToken
}

// Generate returns the schema of a package. Every reference in it, and in its minimal form, resolves.
// Warnings go to sink, which may be nil.
func Generate(name, version string, provider *info.Provider, sink diag.Sink) (pschema.PackageSpec, error) {
	g := &generator{sink: sink}
	return GenerateFrom(docs.NewLibrary(provider, func(message string) { g.warn("%s", message) }), name, version, provider, sink)
}

// GenerateFrom is Generate for a caller that will ask the library which pages were missing.
func GenerateFrom(library *docs.Library, name, version string, provider *info.Provider, sink diag.Sink) (pschema.PackageSpec, error) {
	g := &generator{
		provider: provider, library: library, sink: sink,
		resourceTokens: map[string]bool{}, resourceNames: map[string]string{}, dataSourceNames: map[string]string{},
		layouts: map[string]int{}, claims: map[string]claim{},
	}
	if err := g.generate(name, version); err != nil {
		return pschema.PackageSpec{}, err
	}
	return g.spec, nil
}

func (g *generator) generate(name, version string) error {
	switch {
	case g.provider.P == nil:
		return errors.New("there is no Terraform provider; set ProviderInfo.P")
	case name == "":
		return errors.New("the package has no name; set ProviderInfo.Name")
	case g.provider.UpstreamRepoPath != "":
		if _, err := os.ReadDir(g.provider.UpstreamRepoPath); err != nil {
			return fmt.Errorf("reading the docs under UpstreamRepoPath: %w", err)
		}
	}
	if g.provider.MetadataInfo != nil && !history.IsKept(g.provider) {
		g.warn("MetadataInfo has no effect until ApplyAutoAliases is called")
	}
	g.spec = newPackage(name, version, g.provider)
	if err := g.addExtras(); err != nil {
		return err
	}
	subjects, err := g.subjects()
	if err != nil {
		return err
	}
	if err := g.addProvider(); err != nil {
		return err
	}
	var faults []error
	for _, subject := range subjects {
		faults = append(faults, g.add(subject))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	if g.provider.SchemaPostProcessor != nil {
		g.provider.SchemaPostProcessor(&g.spec)
		if g.spec, err = deepCopy(g.spec); err != nil {
			return fmt.Errorf("SchemaPostProcessor: %w", err)
		}
	}
	nameCSharpMembers(&g.spec)
	escapeDeprecations(&g.spec)
	return g.check()
}

// deepCopy lets later passes edit a schema that holds the author's own maps, which may stand in several places.
func deepCopy(spec pschema.PackageSpec) (copied pschema.PackageSpec, err error) {
	data, err := json.Marshal(spec)
	if err == nil {
		err = json.Unmarshal(data, &copied)
	}
	return copied, err
}

// addExtras adds the author's own types and resources.
func (g *generator) addExtras() error {
	extras, err := deepCopy(pschema.PackageSpec{Types: g.provider.ExtraTypes, Resources: g.provider.ExtraResources})
	if err != nil {
		return fmt.Errorf("ExtraTypes or ExtraResources: %w", err)
	}
	maps.Copy(g.spec.Resources, extras.Resources)
	for _, token := range slices.Sorted(maps.Keys(extras.Types)) {
		if rival, taken := g.claims[tokenname.Key(token)]; taken {
			return fmt.Errorf("the ExtraTypes %s and %s have the same name", rival.token, token)
		}
		g.claims[tokenname.Key(token)] = claim{token: token, layout: extraLayout}
		g.spec.Types[token] = extras.Types[token]
	}
	return nil
}

// check resolves every reference. A fault that an override caused is reported by the field's Terraform name.
func (g *generator) check() error {
	if err := refcheck.Spec(&g.spec); err != nil {
		if cause := g.explainOverrides(); cause != nil {
			return cause
		}
		return err
	}
	if !hasOverlays(&g.spec) {
		return nil
	}
	if _, err := refcheck.Minimal(&g.spec); err != nil {
		return fmt.Errorf("the minimal schema: %w", err)
	}
	return nil
}

// hasOverlays reports whether a schema differs from its minimal form.
func hasOverlays(spec *pschema.PackageSpec) (found bool) {
	for _, t := range spec.Types {
		found = found || t.IsOverlay
	}
	for _, resource := range spec.Resources {
		found = found || resource.IsOverlay
	}
	for _, function := range spec.Functions {
		found = found || function.IsOverlay
	}
	return found
}

func (g *generator) warn(format string, args ...any) {
	if g.sink != nil {
		g.sink.Warningf(diag.Message("", "%s"), fmt.Sprintf(format, args...))
	}
}
