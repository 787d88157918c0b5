package anyprovider

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// schema returns the package's schema. It is cached, because a YAML program asks for it on every run.
func (p *Plugin) schema(provider *info.Provider, param *parameter, log func(diag.Severity, string)) ([]byte, error) {
	stored, err := json.Marshal(param)
	if err != nil {
		return nil, err
	}
	forGo := p.forGo()
	build := func() ([]byte, error) {
		pages, err := openPages(*provider, param.docs, log)
		if err != nil {
			return nil, err
		}
		defer pages.close()
		return generate(provider, pages, &pschema.ParameterizationSpec{BaseProvider: p.base, Parameter: stored}, forGo)
	}
	// Pages may change at any time, and only the making of an SDK asks for them.
	if param.docs != "" {
		return build()
	}
	name := fmt.Sprintf("package schema %s of %v with %s, for Go: %t", provider.Version, p.base, stored, forGo)
	return schemacache.Get(name, []schemacache.Binary{p.self, p.build}, build,
		func(err error) { log(diag.Debug, "the package's schema is not cached: "+err.Error()) })
}

// mayBeForGo reports whether the schema may go to Pulumi's Go generator, which fails on some names of properties.
// A request does not say. The project's runtime does, and programs in other languages keep their types.
func mayBeForGo() bool {
	folder, _ := os.Getwd()
	path, err := workspace.DetectProjectPathFrom(folder)
	if err != nil || path == "" {
		return true
	}
	project, err := workspace.LoadProject(path)
	return err != nil || project.Runtime.Name() == "go"
}

func generate(provider *info.Provider, pages *pages, parameterization *pschema.ParameterizationSpec, forGo bool) ([]byte, error) {
	// Most of what generation allocates stays in use to its end, so frequent collections find little.
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	defer decodeAhead(provider)()
	spec, err := schemagen.GenerateFrom(pages.library, provider.Name, provider.Version, provider, nil)
	if err != nil {
		return nil, err
	}
	liftMethodResults(&spec)
	untypeMethodReceiver(&spec)
	if forGo {
		schemagen.UntypeForGo(&spec)
	}
	pages.finish(provider, &spec)
	spec.Parameterization = parameterization
	return json.Marshal(spec)
}

// decodeAhead has another core fill the caches of decoded blocks and of plurals, which generation then finds.
// Generation meets any error again, and reports it.
func decodeAhead(provider *info.Provider) (wait func()) {
	var work sync.WaitGroup
	work.Go(func() {
		// Generation starts with the resources that have the shortest names, so this starts at the other end.
		for _, name := range slices.SortedFunc(maps.Keys(provider.Resources), func(a, b string) int { return len(b) - len(a) }) {
			_, _ = shape.CompileResource(provider, name)
		}
		for name := range provider.DataSources {
			_, _ = shape.CompileDataSource(provider, tfshim.DataSources, name)
		}
	})
	return work.Wait
}

// untypeMethodReceiver keeps `pulumi package add` quiet. The CLI respells any reference to the provider in a form that
// it then warns of. No SDK shows the receiver's type.
func untypeMethodReceiver(spec *pschema.PackageSpec) {
	for _, token := range spec.Provider.Methods {
		spec.Functions[token].Inputs.Properties["__self__"] = pschema.PropertySpec{TypeSpec: pschema.TypeSpec{Ref: "pulumi.json#/Any"}}
	}
}

// liftMethodResults has the SDKs return the one value of terraformConfig bare, as existing programs expect.
func liftMethodResults(spec *pschema.PackageSpec) {
	for _, language := range []string{"csharp", "go", "nodejs"} {
		settings := map[string]any{"liftSingleValueMethodReturns": true}
		// The generator wrote these settings as a JSON object, so neither step can fail.
		_ = json.Unmarshal(spec.Language[language], &settings)
		spec.Language[language], _ = json.Marshal(settings)
	}
}
