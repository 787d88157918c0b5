package legacy

import (
	"slices"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Yielding returns a provider without the names that another has, so that the two can be muxed.
func Yielding(base, to tfshim.Provider) tfshim.Provider {
	return yielding{&provider{Provider: base}, to}
}

// yielding embeds a provider, which passes on the calls that only some adapters have.
type yielding struct {
	*provider
	to tfshim.Provider
}

func (y yielding) Names(category tfshim.Category) ([]string, error) {
	taken, err := (&provider{Provider: y.to}).Names(category)
	if err != nil {
		return nil, err
	}
	names, err := y.provider.Names(category)
	return slices.DeleteFunc(names, func(name string) bool {
		_, shared := slices.BinarySearch(taken, name)
		return shared
	}), err
}
