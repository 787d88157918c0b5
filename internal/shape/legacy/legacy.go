// Package legacy lets a resource or data source answer to a second Terraform name, under which a package keeps a
// deprecated copy of it.
package legacy

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type member struct {
	category tfshim.Category
	name     string
}

// provider lists and describes the added names. Calls need no translation, since a compiled shape has the real name.
type provider struct {
	tfshim.Provider
	realNames map[member]string
	// ported and ownNames are set in a provider from Port. The second maps a category to the names in Provider.
	ported   *Ported
	ownNames *sync.Map
}

// Add returns a provider in which a resource or data source also has a new name, ending in "_legacy" if that is free.
func Add(base tfshim.Provider, category tfshim.Category, name string) (tfshim.Provider, string) {
	p := &provider{Provider: base, realNames: map[member]string{}}
	if earlier, ok := base.(*provider); ok {
		p.Provider, p.ported, p.ownNames = earlier.Provider, earlier.ported, earlier.ownNames
		maps.Copy(p.realNames, earlier.realNames)
	}
	// A provider that cannot list its names says so when it is first used.
	names, _ := p.Names(category)
	added := name + "_legacy"
	for n := 2; slices.Contains(names, added); n++ {
		added = name + "_legacy" + strconv.Itoa(n)
	}
	p.realNames[member{category, added}] = RealName(p, category, name)
	return p, added
}

// RealName returns the name by which the Terraform provider knows a member.
func RealName(p tfshim.Provider, category tfshim.Category, name string) string {
	if wrapper, ok := p.(*provider); ok {
		if realName, added := wrapper.realNames[member{category, name}]; added {
			return realName
		}
		if realName, added := wrapper.ported.addedNames()[member{category, name}]; added {
			return realName
		}
	}
	return name
}

func (p *provider) Names(category tfshim.Category) ([]string, error) {
	if _, runsActions := p.Provider.(tfshim.ActionRunner); category == tfshim.Actions && !runsActions {
		return nil, nil
	}
	names, err := p.Provider.Names(category)
	if err != nil {
		return nil, err
	}
	names = slices.Clone(names)
	for _, realNames := range []map[member]string{p.realNames, p.ported.addedNames()} {
		for added := range realNames {
			if added.category == category {
				names = append(names, added.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (p *provider) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	return p.Provider.Schema(category, RealName(p, category, name))
}

func (p *provider) InternalValidate() error {
	if validator, ok := p.Provider.(tfshim.SelfValidator); ok {
		return validator.InternalValidate()
	}
	return nil
}
