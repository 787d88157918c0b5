package schemagen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// subject is one thing of the provider's that the package exposes.
type subject struct {
	category      tfshim.Category
	terraformName string
	token         string
	doc           *info.Doc
	deprecation   string
	// since is greater for a subject that a later release added.
	since int
}

func (s subject) String() string { return s.category.String() + " " + s.terraformName }

// subjects lists what the package exposes, in the order in which each may claim names for its types.
func (g *generator) subjects() ([]subject, error) {
	dataSource := func(d *info.DataSource) subject {
		return subject{token: string(d.Tok), doc: d.Docs, deprecation: d.DeprecationMessage}
	}
	known := map[string]bool{}
	resources, resourcesErr := mapped(g, tfshim.Resources, g.provider.Resources, known, func(r *info.Resource) subject {
		return subject{token: string(r.Tok), doc: r.Docs, deprecation: r.DeprecationMessage}
	})
	dataSources, dataSourcesErr := mapped(g, tfshim.DataSources, g.provider.DataSources, known, dataSource)
	ephemerals, ephemeralsErr := mapped(g, tfshim.EphemeralResources, g.provider.EphemeralResources, known, dataSource)
	functions, functionsErr := mapped(g, tfshim.Functions, g.provider.Functions, known, func(f *info.Function) subject {
		return subject{token: string(f.Tok)}
	})
	actions, actionsErr := g.actions(known)
	listable, listableErr := g.provider.P.Names(tfshim.ListResources)
	subjects := slices.Concat(resources, dataSources, ephemerals, functions, actions)
	if err := errors.Join(resourcesErr, dataSourcesErr, ephemeralsErr, functionsErr, actionsErr, listableErr, g.checkTokens(subjects)); err != nil {
		return nil, err
	}
	for _, name := range g.provider.IgnoreMappings {
		if !known[name] {
			g.warn("IgnoreMappings names %q, which the provider does not have", name)
		}
	}

	for _, s := range dataSources {
		g.dataSourceNames[s.terraformName] = docName(s.token)
	}
	for token := range g.provider.ExtraResources {
		g.resourceTokens[token] = true
	}
	for _, resource := range resources {
		g.resourceTokens[resource.token] = true
		g.resourceNames[resource.terraformName] = docName(resource.token)
		if _, found := slices.BinarySearch(listable, resource.terraformName); found {
			resource.category, resource.doc = tfshim.ListResources, nil
			subjects = append(subjects, resource)
		}
	}
	// The older goes first. Without a history that is guessed to be the shorter name, since a block comes before
	// the resource that is split from it.
	slices.SortStableFunc(subjects, func(a, b subject) int {
		return cmp.Or(a.since-b.since, cmp.Compare(a.category, b.category), len(a.terraformName)-len(b.terraformName))
	})
	return subjects, nil
}

// mapped lists the members of a category that have a token, and adds the names of all its members to known.
func mapped[T any](
	g *generator, category tfshim.Category, entries map[string]*T, known map[string]bool, describe func(*T) subject,
) ([]subject, error) {
	names, err := g.provider.P.Names(category)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if _, found := slices.BinarySearch(names, name); !found {
			faults = append(faults, fmt.Errorf("the %s %q is mapped, but the provider has none of that name%s",
				category, name, shape.Suggest(name, names)))
		}
	}
	var subjects []subject
	for _, name := range names {
		known[name] = true
		var s subject
		if entries[name] != nil {
			s = describe(entries[name])
		}
		s.category, s.terraformName, s.since = category, name, history.Since(g.provider, category, name)
		if s.token != "" {
			subjects = append(subjects, s)
		} else if !slices.Contains(g.provider.IgnoreMappings, name) {
			g.warn("the %s has no token and is left out; map it, or add it to IgnoreMappings", s)
		}
	}
	return subjects, errors.Join(faults...)
}

var tokenForm = regexp.MustCompile(`^([^:]+):[A-Za-z_][\w./-]*:[A-Za-z_][\w.-]*$`)

// checkTokens rejects tokens that Pulumi would. Resources and functions share one namespace, which ignores case.
func (g *generator) checkTokens(subjects []subject) error {
	var faults []error
	holders := map[string]string{tokenname.Key(g.spec.Name + ":index:Provider"): "provider itself"}
	take := func(token, holder string) {
		match := tokenForm.FindStringSubmatch(token)
		if match == nil || match[1] != g.spec.Name {
			faults = append(faults, fmt.Errorf("%s: the token %q is not of the form %s:module/name:Name", holder, token, g.spec.Name))
			return
		}
		if rival, taken := holders[tokenname.Key(token)]; taken {
			faults = append(faults, fmt.Errorf("%s: the token %s is that of the %s, ignoring case; give one another Tok", holder, token, rival))
		}
		holders[tokenname.Key(token)] = holder
	}
	for _, token := range slices.Sorted(maps.Keys(g.provider.ExtraResources)) {
		take(token, "extra resource "+token)
	}
	for _, s := range subjects {
		take(s.token, s.String())
	}
	return errors.Join(faults...)
}

func docName(token string) string {
	_, module, _ := tokenname.Split(token)
	return tokenname.InProse(token, module)
}
