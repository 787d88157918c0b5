// Package tokens has strategies that turn Terraform names into Pulumi tokens, for ProviderInfo.ComputeTokens.
package tokens

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

const indexModule = "index"

// Strategy gives tokens to a provider's members.
type Strategy = info.Strategy

// Make builds a token from a module and a member's name.
type Make func(module, name string) (string, error)

// MakeStandard builds tokens such as pkg:module/bucket:Bucket. A leading digit is spelled out.
func MakeStandard(pkg string) Make {
	digits := [...]string{"Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"}
	return func(module, name string) (string, error) {
		if name == "" {
			return "", fmt.Errorf("nothing is left for a name in the module %q; give it a Tok", module)
		}
		if '0' <= name[0] && name[0] <= '9' {
			name = digits[name[0]-'0'] + tokenname.UpperFirst(name[1:])
		}
		return tokenname.Make(pkg, module, name), nil
	}
}

// SingleModule puts everything in one module. It is KnownModules with no list.
func SingleModule(prefix, module string, finalize Make) Strategy {
	return KnownModules(prefix, module, nil, finalize)
}

// KnownModules puts each member in the longest of the modules that its name starts with, after the prefix, or else
// in defaultModule. With an empty defaultModule that is an error. Module names are camel-cased.
func KnownModules(prefix, defaultModule string, modules []string, finalize Make) Strategy {
	mapped := make(map[string]string, len(modules))
	for _, module := range modules {
		mapped[module] = tokenname.Camel(module)
	}
	return byModule(prefix, defaultModule, tokenname.Camel(defaultModule), mapped, finalize)
}

// MappedModules is KnownModules over the keys of a map, whose values are the modules' names as they are to appear.
func MappedModules(prefix, defaultModule string, modules map[string]string, finalize Make) Strategy {
	defaultName, mapped := modules[defaultModule]
	if !mapped {
		defaultName = defaultModule
	}
	return byModule(prefix, defaultModule, defaultName, maps.Clone(modules), finalize)
}

func byModule(prefix, defaultModule, defaultName string, modules map[string]string, finalize Make) Strategy {
	longestFirst := slices.Sorted(maps.Keys(modules))
	slices.Reverse(longestFirst)
	return strategy("get", finalize, func(terraformName string) (string, string, error) {
		rest, err := cutPrefix(terraformName, prefix)
		if err != nil {
			return "", "", err
		}
		for _, module := range longestFirst {
			if name, found := strings.CutPrefix(rest, module); found {
				return modules[module], name, nil
			}
		}
		if defaultModule == "" {
			return "", "", errors.New("it is in none of the modules; add its module, set a default one or give it a Tok")
		}
		return defaultName, strings.TrimPrefix(rest, defaultModule), nil
	})
}

// cutPrefix keeps the whole of a name that is nothing but the prefix.
func cutPrefix(name, prefix string) (string, error) {
	rest, found := strings.CutPrefix(name, prefix)
	switch {
	case !found:
		return "", fmt.Errorf("its name does not start with %q; give it a Tok or add it to IgnoreMappings", prefix)
	case rest == "":
		return name, nil
	}
	return rest, nil
}

// strategy builds a Strategy from a function that splits a Terraform name into a module and a snake-case name.
func strategy(dataSourceVerb string, finalize Make, place func(string) (module, name string, err error)) Strategy {
	token := func(verb, terraformName string) (string, error) {
		module, name, err := place(terraformName)
		if err != nil {
			return "", err
		}
		return finalize(module, verb+tokenname.Pascal(name))
	}
	return Strategy{
		Resource: func(name string, entry *info.Resource) error {
			if entry.Tok != "" {
				return nil
			}
			tok, err := token("", name)
			entry.Tok = tokens.Type(tok)
			return err
		},
		DataSource: func(name string, entry *info.DataSource) error {
			if entry.Tok != "" {
				return nil
			}
			tok, err := token(dataSourceVerb, name)
			entry.Tok = tokens.ModuleMember(tok)
			return err
		},
		Function: func(name string, entry *info.Function) error {
			if entry.Tok != "" {
				return nil
			}
			tok, err := finalize(indexModule, tokenname.Camel(name))
			entry.Tok = tokens.ModuleMember(tok)
			return err
		},
	}
}
