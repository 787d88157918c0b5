// Package fallbackstrat has token strategies that infer a module for whatever the author's list does not cover.
package fallbackstrat

import (
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
)

const inferredModuleSize = 2

// KnownModulesWithInferredFallback is tokens.KnownModules, and tokens.InferredModules where that fails.
func KnownModulesWithInferredFallback(
	provider *info.Provider, prefix, defaultModule string, modules []string, finalize tokens.Make,
) (tokens.Strategy, error) {
	return withFallback(tokens.KnownModules(prefix, defaultModule, modules, finalize), provider, prefix, finalize)
}

// MappedModulesWithInferredFallback is tokens.MappedModules, and tokens.InferredModules where that fails.
func MappedModulesWithInferredFallback(
	provider *info.Provider, prefix, defaultModule string, modules map[string]string, finalize tokens.Make,
) (tokens.Strategy, error) {
	return withFallback(tokens.MappedModules(prefix, defaultModule, modules, finalize), provider, prefix, finalize)
}

func withFallback(first tokens.Strategy, provider *info.Provider, prefix string, finalize tokens.Make) (tokens.Strategy, error) {
	second, err := tokens.InferredModules(provider, finalize, &tokens.InferredModulesOpts{
		TfPkgPrefix:          prefix,
		MinimumModuleSize:    inferredModuleSize,
		MimimumSubmoduleSize: inferredModuleSize,
	})
	if err != nil {
		return tokens.Strategy{}, err
	}
	return tokens.Strategy{
		Resource:   either(first.Resource, second.Resource),
		DataSource: either(first.DataSource, second.DataSource),
		Function:   first.Function,
	}, nil
}

func either[E any](first, second func(string, *E) error) func(string, *E) error {
	return func(name string, entry *E) error {
		if first(name, entry) == nil {
			return nil
		}
		return second(name, entry)
	}
}
