package schemagen

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func target(property pschema.PropertySpec) string {
	if property.Items != nil {
		return strings.TrimPrefix(property.Items.Ref, "#/types/")
	}
	return strings.TrimPrefix(property.Ref, "#/types/")
}

func TestDifferentTypesNeverShareAName(t *testing.T) {
	geo := fields{"country": requiredString}
	resources := map[string]fields{
		"x_acl":      {"rule": blocks(0, fields{"statement": blocks(1, fields{"geo": blocks(1, geo)})})},
		"x_acl_rule": {"statement": blocks(1, fields{"geo": blocks(0, geo)})},
		"x_quota":    {"limit": blocks(1, fields{"a": optionalString}), "limits": blocks(0, fields{"b": optionalString})},
	}
	spec := generate(t, withResources(resources))
	// These names are published, so they must never change.
	assert.Equal(t, []string{
		"x:index/AclRule:AclRule", "x:index/AclRuleStatement:AclRuleStatement", "x:index/AclRuleStatementGeo:AclRuleStatementGeo",
		"x:index/AclRuleStatementX1b14cf:AclRuleStatementX1b14cf", "x:index/QuotaLimit:QuotaLimit",
		"x:index/QuotaLimitX1dbbf2:QuotaLimitX1dbbf2",
	}, keys(spec.Types))

	resources["x_acl_rule_statement"] = fields{"geo": blocks(1, fields{"city": optionalString})}
	resources["x_quot"] = fields{"a_limit": blocks(1, geo)}
	provider := withResources(resources)
	provider.Resources["x_quot"].Tok = "x:other/quot:Quot"
	grown := generate(t, provider)
	assert.Subset(t, grown.Types, spec.Types)
	assert.Subset(t, grown.Resources, spec.Resources)
}

func TestHistoryKeepsAPublishedTypeName(t *testing.T) {
	resources := map[string]fields{"x_acl_rule": {"statement": blocks(1, fields{"old": optionalString})}}
	var metadata []byte
	release := func() pschema.PackageSpec {
		provider := withResources(resources)
		provider.MetadataInfo = info.NewProviderMetadata(metadata)
		require.NoError(t, provider.ApplyAutoAliases())
		spec := generate(t, provider)
		var err error
		metadata, err = history.Record(provider)
		require.NoError(t, err)
		return spec
	}
	first := release()
	resources["x_acl"] = fields{"rule_statement": blocks(1, fields{"new": optionalString})}
	second := release()
	assert.Subset(t, second.Types, first.Types)
	assert.Len(t, second.Types, 2)
	assert.Equal(t, second.Types, release().Types)
}

// statement unrolls a recursive block, sharing each level as the adapters do.
func statement(depth int) fields {
	members := fields{"geo": blocks(1, fields{"country": requiredString})}
	if depth > 0 {
		operands := blocks(1, fields{"statement": blocks(0, statement(depth-1))})
		members["and"], members["or"], members["not"] = operands, operands, operands
	}
	return members
}

func TestTypesAreSharedOnlyInLargeResources(t *testing.T) {
	wide := func(n int) fields {
		members := fields{}
		for i := range n {
			members[fmt.Sprintf("block%d", i)] = blocks(1, fields{"a": {Optional: true, Description: fmt.Sprint(i)}})
		}
		return members
	}
	for _, c := range []struct {
		members fields
		share   bool
		types   int
	}{
		{wide(200), true, 200},
		{wide(201), true, 1},
		{wide(201), false, 201},
		{statement(4), false, 361},
		{statement(4), true, 9},
		{statement(40), true, 81},
	} {
		provider := withThing(c.members, nil)
		provider.ShareTypes = c.share
		spec, err := Generate("x", "", provider, nil)
		require.NoError(t, err)
		assert.Len(t, spec.Types, c.types)
	}
}

func TestSharedTypeIsNamedAfterItsShallowestUse(t *testing.T) {
	provider := withThing(statement(4), nil)
	provider.ShareTypes = true
	spec := generate(t, provider)
	assert.Equal(t, "x:index/ThingGeo:ThingGeo", target(spec.Types["x:index/ThingAndStatement:ThingAndStatement"].Properties["geo"]))
	assert.Equal(t, "x:index/ThingAnd:ThingAnd", target(spec.Resources[thing].Properties["or"]))
}

// Names are drawn from a few that run together, so that most packages have collisions.
func TestEveryBlockHasATypeOfItsOwnShape(t *testing.T) {
	var members func(t *rapid.T, depth int) fields
	members = func(t *rapid.T, depth int) fields {
		drawn := fields{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"b", "bs", "b_b", "bb"}), 0, 3).Draw(t, "names") {
			if drawn[name] = rapid.SampledFrom([]*tfshim.Field{optionalString, requiredString}).Draw(t, "leaf"); depth > 0 {
				drawn[name] = blocks(rapid.IntRange(0, 1).Draw(t, "maxItems"), members(t, rapid.IntRange(0, depth-1).Draw(t, "depth")))
			}
		}
		return drawn
	}
	seeded.Check(t, func(t *rapid.T) {
		provider := withResources(map[string]fields{"x_a": members(t, 3), "x_a_b": members(t, 2), "x_a_b_b": members(t, 1)})
		spec := generate(t, provider)

		var compare func(object *shape.Shape, properties properties, required []string)
		compare = func(object *shape.Shape, properties properties, required []string) {
			require.Len(t, properties, len(object.Members))
			for _, member := range object.Members {
				property, found := properties[string(member.Name)]
				require.True(t, found)
				require.Equal(t, member.IsSequence() && !member.Flat, property.Type == "array")
				if member.Required {
					require.Contains(t, required, string(member.Name))
				}
				if member.Elem != nil {
					compare(member.Elem, spec.Types[target(property)].Properties, spec.Types[target(property)].Required)
				}
			}
		}
		for name, author := range provider.Resources {
			compiled, err := shape.CompileResource(provider, name)
			require.NoError(t, err)
			compare(compiled.Root, spec.Resources[string(author.Tok)].InputProperties, spec.Resources[string(author.Tok)].RequiredInputs)
		}
		folded := map[string]bool{}
		for token := range maps.Keys(spec.Types) {
			folded[strings.ToLower(token)] = true
		}
		require.Len(t, folded, len(spec.Types))
	})
}
