package info

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const defaultRandomLength = 7

// AutoNameOptions shapes a generated name: the resource's own name, a separator and a random suffix.
type AutoNameOptions struct {
	// Separator stands between the name and the suffix.
	Separator string
	// Maxlen is the longest name allowed, or zero. A longer one is an error.
	Maxlen int
	// Randlen is the length of the suffix. With zero there is neither suffix nor separator.
	Randlen int
	// Charset holds the characters of the suffix. It defaults to lower-case hexadecimal digits.
	Charset []rune
	// Transform edits the resource's name before the suffix is added.
	Transform func(string) string
	// PostTransform edits the whole name.
	PostTransform func(res *PulumiResource, name string) (string, error)
}

// AutoName overrides a field so that it has the given Pulumi name and a generated default.
func AutoName(name string, maxLength int, separator string) *Schema {
	return AutoNameWithCustomOptions(name, AutoNameOptions{Separator: separator, Maxlen: maxLength, Randlen: defaultRandomLength})
}

// AutoNameTransform is AutoName with the separator "-" and an edit to the resource's name.
func AutoNameTransform(name string, maxLength int, transform func(string) string) *Schema {
	return AutoNameWithCustomOptions(name, AutoNameOptions{
		Separator: "-", Maxlen: maxLength, Randlen: defaultRandomLength, Transform: transform,
	})
}

// AutoNameWithCustomOptions is AutoName with every option.
func AutoNameWithCustomOptions(name string, options AutoNameOptions) *Schema {
	return &Schema{Name: name, Default: &Default{AutoNamed: true, From: FromName(options)}}
}

// FromName returns a function for Default.From that generates a name.
func FromName(options AutoNameOptions) func(*PulumiResource) (any, error) {
	return func(res *PulumiResource) (any, error) { return options.generate(res) }
}

// ComputeAutoNameDefault generates a name, for use inside a Default.ComputeDefault.
func ComputeAutoNameDefault(_ context.Context, options AutoNameOptions, subject ComputeDefaultOptions) (any, error) {
	return options.generate(&PulumiResource{
		URN: subject.URN, Properties: subject.Properties, Seed: subject.Seed, Autonaming: subject.Autonaming,
	})
}

func (o AutoNameOptions) generate(res *PulumiResource) (string, error) {
	var name string
	var err error
	switch {
	case res.Autonaming == nil:
		name, err = o.withSuffix(res)
	case res.Autonaming.Mode == ComputeDefaultAutonamingModeDisable:
		return "", errors.New("automatic naming is turned off")
	case res.Autonaming.Mode == ComputeDefaultAutonamingModeEnforce:
		return res.Autonaming.ProposedName, nil
	default:
		name, err = o.adapt(res.Autonaming.ProposedName)
	}
	if err != nil || o.PostTransform == nil {
		return name, err
	}
	return o.PostTransform(res, name)
}

func (o AutoNameOptions) withSuffix(res *PulumiResource) (string, error) {
	if !res.URN.IsValid() {
		return "", errors.New("a name cannot be generated without the resource's URN")
	}
	name := o.transformed(res.URN.Name())
	if o.Randlen == 0 {
		return name, o.checkLength(name)
	}
	return resource.NewUniqueName(res.Seed, name+o.Separator, o.Randlen, o.Maxlen, o.Charset)
}

// adapt fits the engine's proposed name to the options.
func (o AutoNameOptions) adapt(proposed string) (string, error) {
	name := o.transformed(proposed)
	if len(o.Charset) > 0 {
		for _, separator := range "-_" {
			if !slices.Contains(o.Charset, separator) {
				name = strings.ReplaceAll(name, string(separator), o.Separator)
			}
		}
		for _, r := range name {
			if !slices.Contains(o.Charset, r) && !strings.ContainsRune(o.Separator, r) {
				return "", fmt.Errorf("the proposed name %q has the character %q, which this resource does not allow", name, r)
			}
		}
	}
	return name, o.checkLength(name)
}

func (o AutoNameOptions) transformed(name string) string {
	if o.Transform == nil {
		return name
	}
	return o.Transform(name)
}

func (o AutoNameOptions) checkLength(name string) error {
	if o.Maxlen > 0 && len(name) > o.Maxlen {
		return fmt.Errorf("the name %q is longer than %d characters", name, o.Maxlen)
	}
	return nil
}
