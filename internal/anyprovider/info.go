package anyprovider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const indexModule = "index"

// describe makes the choices that an author makes for a linked provider. It decodes no schema.
func describe(p tfshim.Provider, file executable, param *parameter, warn func(string)) (*info.Provider, error) {
	name := cmp.Or(param.ProviderName, file.name)
	if err := checkPackageName(name); err != nil {
		return nil, err
	}
	resources, err := p.Names(tfshim.Resources)
	if err != nil {
		return nil, err
	}
	members := slices.Clone(resources)
	for _, category := range []tfshim.Category{tfshim.DataSources, tfshim.EphemeralResources, tfshim.Functions, tfshim.Actions} {
		names, err := p.Names(category)
		if err != nil {
			return nil, err
		}
		members = append(members, names...)
	}
	provider := &info.Provider{
		P: p, Name: name, Version: file.version,
		ResourcePrefix: cmp.Or(sharedPrefix(resources), file.name),
		IgnoreMappings: param.ignored(members, warn),
		ReplaceOrder:   replaceOrders[param.ReplaceOrder],
		ShareTypes:     !param.ExpandTypes,
		Description:    fmt.Sprintf("The Terraform provider %s, as a Pulumi package.", file.name),

		JavaScript: &info.JavaScript{RespectSchemaVersion: true},
		Python:     &info.Python{RespectSchemaVersion: true, PyProject: struct{ Enabled bool }{true}},
		Golang:     &info.Golang{RespectSchemaVersion: true, ImportBasePath: goImportPath(name, file.version), RootPackageName: name},
		CSharp:     &info.CSharp{RespectSchemaVersion: true},
	}
	if param.Remote != nil {
		provider.Address = param.Remote.URL
	}
	provider.SetAutonaming(255, "-")
	// The fields stay auto-named, so that existing resources keep their generated names.
	provider.DisableAutonaming = param.NoAutonaming
	return provider, provider.ComputeTokens(strategy(provider.ResourcePrefix, name))
}

// sharedPrefix returns the first word of the names if they all have the same, and otherwise nothing.
func sharedPrefix(names []string) string {
	shared := ""
	for i, name := range names {
		word, _, _ := strings.Cut(name, "_")
		if i > 0 && word != shared {
			return ""
		}
		shared = word
	}
	return shared
}

// strategy names members by what follows the prefix. One that lacks the prefix goes by its whole name.
func strategy(prefix, pkg string) info.Strategy {
	prefixed := tokens.SingleModule(prefix, indexModule, tokens.MakeStandard(pkg))
	whole := tokens.SingleModule("", indexModule, tokens.MakeStandard(pkg))
	choose := func(name string) info.Strategy {
		if strings.HasPrefix(name, prefix) {
			return prefixed
		}
		return whole
	}
	return info.Strategy{
		Resource:   func(name string, entry *info.Resource) error { return choose(name).Resource(name, entry) },
		DataSource: func(name string, entry *info.DataSource) error { return choose(name).DataSource(name, entry) },
		Function:   prefixed.Function,
	}
}

// ignored applies --include and --exclude. A name that matches nothing is only a warning, so that one list can serve
// several versions of a provider.
func (p *parameter) ignored(members []string, warn func(string)) []string {
	for _, name := range slices.Concat(p.Includes, p.Excludes) {
		if !slices.Contains(members, name) {
			warn(fmt.Sprintf("--include or --exclude names %q, but the provider has no resource, data source, function or action of that Terraform name", name))
		}
	}
	return slices.DeleteFunc(members, func(name string) bool {
		return !slices.Contains(p.Excludes, name) && (len(p.Includes) == 0 || slices.Contains(p.Includes, name))
	})
}

// goImportPath is the path by which existing programs import a generated SDK. Nothing is fetched from it.
func goImportPath(name, version string) string {
	path := "github.com/pulumi/pulumi-terraform-provider/sdks/go/" + name
	if major, _, _ := strings.Cut(version, "."); major != "0" && major != "1" {
		path += "/v" + major
	}
	return path + "/" + name
}
