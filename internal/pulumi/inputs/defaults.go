// Package inputs writes a resource's inputs where the user does not: Pulumi-side defaults, drift, and imports.
// Defaults come before a value's first conversion. Drift and imports turn a provider's result back into inputs.
package inputs

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Defaults fills in an author's defaults and auto-names. Terraform's own defaults are the provider's business.
type Defaults struct {
	URN        resource.URN
	Seed       []byte
	Autonaming *info.ComputeDefaultAutonamingOptions
	// Old holds the resource's last inputs. A default that is in them is kept.
	Old resource.PropertyMap
	// Settings is the provider's configuration, from which a Default.Config takes its value.
	Settings resource.PropertyMap
	// Record lists what was filled in under marshal.DefaultsKey, in each object that has a field with a default.
	Record bool
	// SkipAutoNames leaves out the generated names that the provider does not require.
	SkipAutoNames bool
}

// Apply returns the inputs with their defaults, and with every secret marked: a default may be made from one.
func (d Defaults) Apply(ctx context.Context, root *shape.Shape, inputs resource.PropertyMap) (resource.PropertyMap, shape.Problems) {
	inputs = secrets.MarkFields(root, resource.NewProperty(inputs)).ObjectValue()
	f := filler{Defaults: d, root: root, inputs: inputs}
	filled := f.object(ctx, root, nil, inputs, d.Old)
	if root.Has(shape.Defaults) {
		filled, _ = secrets.Mark(root, filled, secrets.Sources{Inputs: inputs})
	}
	return filled, f.problems
}

type filler struct {
	Defaults
	root     *shape.Shape
	inputs   resource.PropertyMap
	problems shape.Problems
}

func (f *filler) value(ctx context.Context, s *shape.Shape, path resource.PropertyPath, v, old resource.PropertyValue) resource.PropertyValue {
	switch {
	case !s.Has(shape.Defaults):
		return v
	case v.IsSecret():
		return resource.MakeSecret(f.value(ctx, s, path, v.SecretValue().Element, old))
	case s.Flat:
		return f.value(ctx, s.Elem, path, v, old)
	case s.Kind == tfshim.Object && v.IsObject():
		return resource.NewProperty(f.object(ctx, s, path, v.ObjectValue(), marshal.Object(old)))
	case s.Kind == tfshim.Map && v.IsObject():
		entries := resource.PropertyMap{}
		for key, entry := range v.ObjectValue() {
			entries[key] = f.value(ctx, s.Elem, marshal.Child(path, string(key)), entry, marshal.Object(old)[key])
		}
		return resource.NewProperty(entries)
	case s.IsSequence() && v.IsArray():
		elems, olds := slices.Clone(v.ArrayValue()), pairOld(s, v.ArrayValue(), marshal.Array(old))
		for i, elem := range elems {
			elems[i] = f.value(ctx, s.Elem, marshal.Child(path, i), elem, olds[i])
		}
		return resource.NewProperty(elems)
	}
	return v
}

// pairOld returns the old input of each element: by index in a list, and by likeness in a set.
func pairOld(s *shape.Shape, elems, olds []resource.PropertyValue) []resource.PropertyValue {
	paired := make([]resource.PropertyValue, len(elems))
	if s.Kind == tfshim.List {
		copy(paired, olds)
		return paired
	}
	var encoder marshal.Encoder
	for j, i := range match.LikelySources(s, encoder.Elements(s, olds), encoder.Elements(s, elems)) {
		if i != match.None {
			paired[i] = olds[j]
		}
	}
	return paired
}

func (f *filler) object(ctx context.Context, s *shape.Shape, path resource.PropertyPath, given, old resource.PropertyMap) resource.PropertyMap {
	filled := make(resource.PropertyMap, len(given)+1)
	maps.Copy(filled, given)
	delete(filled, marshal.DefaultsKey)
	defaulted, hasDefaults := []string{}, false
	for _, member := range s.Members {
		if !member.Has(shape.Defaults) {
			continue
		}
		at := marshal.Child(path, string(member.Name))
		hasDefaults = hasDefaults || member.Info.Default != nil
		if v := given[member.Name]; !marshal.Bare(v).IsNull() {
			filled[member.Name] = f.value(ctx, member, at, v, old[member.Name])
		} else if member.Info.Default != nil && !f.excluded(s, member, given) {
			if v := f.fallback(ctx, member, at, old); !v.IsNull() {
				filled[member.Name] = v
				defaulted = append(defaulted, string(member.Name))
			}
		}
	}
	if f.Record && hasDefaults {
		slices.Sort(defaulted)
		filled[marshal.DefaultsKey] = resource.NewPropertyValue(defaulted)
	}
	return filled
}

// excluded reports whether a default must give way to something that the user has set.
func (f *filler) excluded(parent, member *shape.Shape, given resource.PropertyMap) bool {
	if member.Required {
		return false
	}
	if member.Info.Default.AutoNamed {
		// The protocol does not carry ConflictsWith, but this pair always conflicts.
		prefix := parent.TerraformMember(member.TerraformName + "_prefix")
		if f.SkipAutoNames || prefix != nil && !marshal.Bare(given[prefix.Name]).IsNull() {
			return true
		}
	}
	return member.Deprecation != "" && !member.Info.Default.AutoNamed || slices.ContainsFunc(member.ConflictsWith, f.isSet)
}

// isSet looks up one of the SDK's dotted paths, which go only through lists of one element.
func (f *filler) isSet(dotted string) bool {
	s, v := f.root, resource.NewProperty(f.inputs)
	for step := range strings.SplitSeq(dotted, ".") {
		if s.IsSequence() {
			if elems := marshal.Array(v); len(elems) > 0 {
				v = elems[0]
			}
			s = s.Elem
			continue
		}
		if s = s.TerraformMember(step); s == nil {
			return false
		}
		v = marshal.Object(v)[s.Name]
	}
	return !marshal.Bare(v).IsNull()
}

func (f *filler) fallback(ctx context.Context, member *shape.Shape, path resource.PropertyPath, old resource.PropertyMap) resource.PropertyValue {
	source := member.Info.Default
	// Old inputs that do not say what was filled in may hold a generated value, which must not change.
	defaulted, recorded := marshal.Defaulted(old)
	if before := old[member.Name]; !marshal.Bare(before).IsNull() && (slices.Contains(defaulted, member.Name) || !recorded && isGenerated(source)) {
		return before
	}

	if source.AutoNamed && !member.Required && f.Autonaming != nil && f.Autonaming.Mode == info.ComputeDefaultAutonamingModeDisable {
		return resource.NewNullProperty()
	}
	for _, name := range source.EnvVars {
		if text := os.Getenv(name); text != "" {
			return f.fromEnvironment(member, path, name, text)
		}
	}
	if setting := f.Settings[resource.PropertyKey(source.Config)]; source.Config != "" && !marshal.Bare(setting).IsNull() {
		return setting
	}
	v, err := source.Value, error(nil)
	switch {
	case v != nil || len(source.EnvVars) > 0 || source.Config != "":
	case source.ComputeDefault != nil:
		v, err = source.ComputeDefault(ctx, info.ComputeDefaultOptions{
			URN: f.URN, PropertyPath: path, Properties: marshal.PlainMap(f.inputs), PriorState: marshal.PlainMap(f.Old),
			PriorValue: marshal.Plain(old[member.Name]), Seed: f.Seed, Autonaming: f.Autonaming,
		})
	case source.From != nil:
		v, err = source.From(&info.PulumiResource{URN: f.URN, Properties: marshal.PlainMap(f.inputs), Seed: f.Seed, Autonaming: f.Autonaming})
	}
	if err != nil {
		what := "no default could be made"
		if source.AutoNamed {
			what = "no name could be generated"
		}
		f.problems = append(f.problems, shape.Problem{Path: path, Cause: what + ": " + err.Error() + "; set this property"})
		return resource.NewNullProperty()
	}
	if v == UnknownText {
		return marshal.Unknown()
	}
	if property, ok := v.(resource.PropertyValue); ok {
		return property
	}
	return resource.NewPropertyValue(v)
}

func isGenerated(source *info.Default) bool {
	return source != nil && (source.From != nil || source.ComputeDefault != nil)
}

func (f *filler) fromEnvironment(member *shape.Shape, path resource.PropertyPath, name, text string) resource.PropertyValue {
	if member.Kind != tfshim.Bool && member.Kind != tfshim.Number {
		return resource.NewProperty(text)
	}
	text = strings.ToLower(strings.TrimSpace(text))
	parsed, ok := marshal.Primitive(member.Kind, resource.NewProperty(cmp.Or(map[string]string{"t": "true", "f": "false"}[text], text)))
	if !ok {
		f.problems = append(f.problems, shape.Problem{
			Path: path, Cause: "the environment variable " + name + " does not hold a " + member.Type.FriendlyName(),
		})
		return resource.NewNullProperty()
	}
	return inputFor(member, parsed, nil)
}

// ChoseName reports whether checked inputs have a name that the user gave in place of a generated one.
func ChoseName(root *shape.Shape, inputs resource.PropertyMap) bool {
	defaulted, recorded := marshal.Defaulted(inputs)
	return recorded && slices.ContainsFunc(root.Members, func(member *shape.Shape) bool {
		return member.Info.Default != nil && member.Info.Default.AutoNamed &&
			!marshal.Bare(inputs[member.Name]).IsNull() && !slices.Contains(defaulted, member.Name)
	})
}
