package info

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// RenameResourceWithAlias moves a resource to newTok without replacing it in any stack. A deprecated copy, keyed by
// the Terraform name and "_legacy", keeps legacyTok. The modules are spelled as the deprecation message should show
// them. The overrides, which may be nil, apply to both, and replace any entry in Resources. It panics if P is not set.
func (p *Provider) RenameResourceWithAlias(
	terraformName string, legacyTok, newTok tokens.Type, legacyModule, newModule string, overrides *Resource,
) {
	var current Resource
	if overrides != nil {
		current = *overrides
	}
	current.Tok = newTok
	put(&p.Resources, terraformName, &current)
	p.renamed(memberID{tfshim.Resources, terraformName}, string(legacyTok), string(newTok), legacyModule, newModule)
	current.addAlias(string(legacyTok))
}

// RenameDataSource is RenameResourceWithAlias for a data source.
func (p *Provider) RenameDataSource(
	terraformName string, legacyTok, newTok tokens.ModuleMember, legacyModule, newModule string, overrides *DataSource,
) {
	var current DataSource
	if overrides != nil {
		current = *overrides
	}
	current.Tok = newTok
	put(&p.DataSources, terraformName, &current)
	p.renamed(memberID{tfshim.DataSources, terraformName}, string(legacyTok), string(newTok), legacyModule, newModule)
}

// renamed notes that a member's token is now the author's own, and keeps a copy under the old one.
func (p *Provider) renamed(id memberID, oldToken, newToken, oldModule, newModule string) {
	if p.P == nil {
		panic(fmt.Sprintf("the %s %q cannot be renamed before P is set", id.category, id.name))
	}
	delete(p.computed, id)
	p.keepLegacy(id, oldToken, deprecation(oldToken, newToken, oldModule, newModule))
}

// keepLegacy adds a deprecated copy of a resource or data source under an old token.
func (p *Provider) keepLegacy(id memberID, token, message string) {
	var key string
	p.P, key = legacy.Add(p.P, id.category, id.name)
	if id.category == tfshim.Resources {
		clone := *p.Resources[id.name]
		clone.Tok, clone.DeprecationMessage = tokens.Type(token), message
		// Two resources with one alias would both claim the old state.
		clone.Aliases, clone.CSharpName = nil, ""
		p.Resources[key] = &clone
		return
	}
	clone := *p.DataSources[id.name]
	clone.Tok, clone.DeprecationMessage = tokens.ModuleMember(token), message
	p.DataSources[key] = &clone
}

func (r *Resource) addAlias(token string) {
	known := slices.ContainsFunc(r.Aliases, func(a Alias) bool { return a.Type != nil && *a.Type == token })
	if !known && token != string(r.Tok) {
		r.Aliases = append(slices.Clip(r.Aliases), Alias{Type: &token})
	}
}

func deprecation(oldToken, newToken, oldModule, newModule string) string {
	return tokenname.InProse(oldToken, strings.ToLower(oldModule)) + " has been deprecated in favor of " +
		tokenname.InProse(newToken, strings.ToLower(newModule))
}
