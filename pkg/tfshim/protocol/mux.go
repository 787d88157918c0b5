package protocol

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Mux combines providers, such as the SDKv2 and Framework halves of one, into one. A call goes to the member that
// has the type's name; two members with one name are an error. All members are configured, in order, and stopped.
//
// The configuration has every member's fields, and each member is given its own. Members that share a field must
// agree on its type, and the first describes it. The result is also a [tfshim.SelfValidator].
func Mux(members ...tfshim.Provider) tfshim.Provider {
	m := &mux{members: members}
	for i := range m.owners {
		m.owners[i] = sync.OnceValues(func() (map[string]int, error) { return m.findOwners(tfshim.Category(i)) })
	}
	m.config = sync.OnceValues(m.mergeConfig)
	return m
}

type mux struct {
	members []tfshim.Provider
	// owners gives, by category, the index of the member that has each name.
	owners [tfshim.Actions + 1]func() (map[string]int, error)
	config func() (*muxConfig, error)
}

func (m *mux) findOwners(category tfshim.Category) (map[string]int, error) {
	owners := map[string]int{}
	var clashes []error
	for i, member := range m.members {
		if _, runsActions := member.(tfshim.ActionRunner); category == tfshim.Actions && !runsActions {
			continue
		}
		names, err := member.Names(category)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if first, taken := owners[name]; taken {
				clashes = append(clashes, fmt.Errorf("muxed providers %d and %d both define the %s %q; remove it from one",
					first+1, i+1, category, name))
			}
			owners[name] = i
		}
	}
	return owners, errors.Join(clashes...)
}

func (m *mux) owner(category tfshim.Category, name string) (tfshim.Provider, error) {
	owners, err := m.owners[category]()
	if err != nil {
		return nil, err
	}
	i, ok := owners[name]
	if !ok {
		return nil, protoschema.NotFound(category, name)
	}
	return m.members[i], nil
}

func (m *mux) Names(category tfshim.Category) ([]string, error) {
	owners, err := m.owners[category]()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(owners)), nil
}

func (m *mux) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	owner, err := m.owner(category, name)
	if err != nil {
		return nil, err
	}
	return owner.Schema(category, name)
}

func (m *mux) Function(name string) (*tfshim.Function, error) {
	owner, err := m.owner(tfshim.Functions, name)
	if err != nil {
		return nil, err
	}
	return owner.Function(name)
}

// InternalValidate runs each member's own check, and looks for clashes between members.
func (m *mux) InternalValidate() error {
	_, err := m.config()
	errs := []error{err}
	for _, owners := range m.owners {
		_, err := owners()
		errs = append(errs, err)
	}
	for _, member := range m.members {
		if validator, ok := member.(tfshim.SelfValidator); ok {
			errs = append(errs, validator.InternalValidate())
		}
	}
	return errors.Join(errs...)
}
