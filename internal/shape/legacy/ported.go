package legacy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Ported is what a provider carries for a package that was written for Pulumi's bridge. There, a package changes its
// provider in place, so every provider that is made from one shares its Ported. The functions may be nil.
type Ported struct {
	// Meta returns what an SDKv2 provider's configuration has produced.
	Meta func() any
	// Field describes one top-level field of a member without building the rest. It returns nil if there is no such
	// field, and false if it cannot tell.
	Field func(category tfshim.Category, member, name string) (*tfshim.Field, bool)
	// EditPlan edits the plans of an SDKv2 provider's resources.
	EditPlan PlanEdit

	realNames map[member]string
}

// PlanEdit returns the planned state to use for the resource with a Terraform name.
type PlanEdit func(ctx context.Context, name string, planned cty.Value, inputs, settings resource.PropertyMap) (cty.Value, error)

// muxed is a provider from protocol.Mux.
type muxed interface {
	Owner(category tfshim.Category, name string) (tfshim.Provider, error)
}

// PlanEditOf returns the EditPlan of the provider that serves a resource, or nil.
func PlanEditOf(p tfshim.Provider, name string) PlanEdit {
	switch p := p.(type) {
	case muxed:
		owner, _ := p.Owner(tfshim.Resources, name) // It is nil for a name that no member has.
		return PlanEditOf(owner, name)
	case *provider:
		if _, isMuxed := p.Provider.(muxed); isMuxed || p.ported == nil {
			return PlanEditOf(p.Provider, name)
		}
		return p.ported.EditPlan
	}
	return nil
}

func (p *Ported) addedNames() map[member]string {
	if p == nil {
		return nil
	}
	return p.realNames
}

// Port returns a provider that carries ported, and to which AddInPlace can give names.
func Port(base tfshim.Provider, ported *Ported) tfshim.Provider {
	return &provider{Provider: base, ported: ported, ownNames: &sync.Map{}}
}

// Unport undoes Port. For any other provider it returns the provider itself, and an empty Ported.
func Unport(p tfshim.Provider) (tfshim.Provider, *Ported) {
	if wrapper, ok := p.(*provider); ok && wrapper.ported != nil {
		return wrapper.Provider, wrapper.ported
	}
	return p, &Ported{}
}

// AddInPlace makes a member of a provider from Port answer to a second name too. It is not safe once the provider serves.
func AddInPlace(p tfshim.Provider, category tfshim.Category, name, added string) error {
	wrapper, ok := p.(*provider)
	if !ok || wrapper.ported == nil {
		return errors.New("only a provider that is made by a package under pkg/compat can be given new names")
	}
	if wrapper.ported.realNames == nil {
		wrapper.ported.realNames = map[member]string{}
	}
	wrapper.ported.realNames[member{category, added}] = RealName(p, category, name)
	return nil
}

// Has reports whether a provider has a member. A provider from Port lists its names only once for this.
func Has(p tfshim.Provider, category tfshim.Category, name string) (bool, error) {
	name = RealName(p, category, name)
	listed := &sync.Map{}
	if wrapper, ok := p.(*provider); ok && wrapper.ported != nil {
		p, listed = wrapper.Provider, wrapper.ownNames
	}
	names, known := listed.Load(category)
	if !known {
		all, err := p.Names(category)
		if err != nil {
			return false, fmt.Errorf("looking for the %s %q: %w", category, name, err)
		}
		names, _ = listed.LoadOrStore(category, all)
	}
	_, found := slices.BinarySearch(names.([]string), name)
	return found, nil
}
