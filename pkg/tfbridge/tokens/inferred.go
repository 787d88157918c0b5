package tokens

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const defaultModuleSize = 5

// InferredModulesOpts tunes InferredModules.
type InferredModulesOpts struct {
	// TfPkgPrefix is what every Terraform name starts with. It defaults to their longest common prefix.
	TfPkgPrefix string
	// MainModule holds what is in no other module. It defaults to "index".
	MainModule string
	// MinimumModuleSize is how many names a group needs to become a module. It defaults to 5.
	MinimumModuleSize int
	// MimimumSubmoduleSize is how many names must share further words to leave their first word's group for their own.
	// It defaults to 5. The spelling is that of Pulumi's bridge.
	MimimumSubmoduleSize int
}

// InferredModules makes modules of the words that many of a provider's resources and data sources start with. The
// options may be nil. A new resource can change the modules of others, so use it with ApplyAutoAliases.
func InferredModules(provider *info.Provider, finalize Make, options *InferredModulesOpts) (Strategy, error) {
	var o InferredModulesOpts
	if options != nil {
		o = *options
	}
	names, err := inferenceNames(provider)
	if err != nil {
		return Strategy{}, err
	}
	prefix := cmp.Or(o.TfPkgPrefix, commonPrefix(names))
	var rests []string
	for _, name := range names {
		if rest, err := cutPrefix(name, prefix); err == nil {
			rests = append(rests, rest)
		}
	}
	moduleSize := cmp.Or(max(o.MinimumModuleSize, 0), defaultModuleSize)
	groups := group(rests, cmp.Or(o.MimimumSubmoduleSize, defaultModuleSize))

	return strategy("", finalize, func(terraformName string) (string, string, error) {
		rest, err := cutPrefix(terraformName, prefix)
		if err != nil {
			return "", "", err
		}
		stem := rest
		for stem != "" && groups[stem] == 0 {
			stem = parent(stem)
		}
		if groups[stem] >= moduleSize {
			return tokenname.Camel(stem), cmp.Or(rest[len(stem):], stem), nil
		}
		return tokenname.Camel(cmp.Or(o.MainModule, indexModule)), rest, nil
	}), nil
}

// inferenceNames lists the resources and data sources in order, each name once.
func inferenceNames(provider *info.Provider) ([]string, error) {
	if provider == nil || provider.P == nil {
		return nil, errors.New("modules cannot be inferred before P is set")
	}
	var all []string
	for _, category := range []tfshim.Category{tfshim.Resources, tfshim.DataSources} {
		names, err := provider.P.Names(category)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if !slices.Contains(provider.IgnoreMappings, name) {
				all = append(all, legacy.RealName(provider.P, category, name))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func commonPrefix(sorted []string) string {
	if len(sorted) == 0 {
		return ""
	}
	first, last := sorted[0], sorted[len(sorted)-1]
	n := 0
	for n < len(first) && n < len(last) && first[n] == last[n] {
		n++
	}
	return first[:n]
}

// group counts the names that stay under each stem, a name's first words. Longer stems are judged first: one with
// too few names hands them to the stem a word shorter.
func group(names []string, submoduleSize int) map[string]int {
	sizes := map[string]int{}
	var stems []string
	for _, name := range names {
		sizes[name]++
		for stem := name; stem != ""; stem = parent(stem) {
			stems = append(stems, stem)
		}
	}
	slices.Sort(stems)
	for _, stem := range slices.Backward(slices.Compact(stems)) {
		if shorter := parent(stem); shorter != "" && sizes[stem] < submoduleSize {
			sizes[shorter] += sizes[stem]
			delete(sizes, stem)
		}
	}
	return sizes
}

// parent drops a stem's last word.
func parent(stem string) string { return stem[:max(strings.LastIndexByte(stem, '_'), 0)] }
