package protocol

import "github.com/trestle-iac/trestle/pkg/tfshim"

// Owner returns the member that has a name. By it, the engine finds the plan edit that a ported member carries.
func (m *mux) Owner(category tfshim.Category, name string) (tfshim.Provider, error) {
	return m.owner(category, name)
}
