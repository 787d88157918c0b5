package refcheck

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
)

func drawType(t *rapid.T, refs []string, depth int) pschema.TypeSpec {
	switch rapid.IntRange(0, min(depth*4+1, 4)).Draw(t, "kind") {
	case 0:
		return pschema.TypeSpec{Ref: rapid.SampledFrom(refs).Draw(t, "ref")}
	case 1:
		return pschema.TypeSpec{Type: "string"}
	case 2:
		return pschema.TypeSpec{Type: "array", Items: new(drawType(t, refs, depth-1))}
	case 3:
		return pschema.TypeSpec{Type: "object", AdditionalProperties: new(drawType(t, refs, depth-1))}
	}
	return pschema.TypeSpec{
		OneOf:         []pschema.TypeSpec{drawType(t, refs, depth-1), drawType(t, refs, depth-1), drawType(t, refs, 0)},
		Discriminator: &pschema.DiscriminatorSpec{PropertyName: "kind", Mapping: map[string]string{"a": rapid.SampledFrom(refs).Draw(t, "ref")}},
	}
}

// drawSpec fills every place that can hold a type.
func drawSpec(t *rapid.T, faults ...string) *pschema.PackageSpec {
	refs := slices.Concat(faults, []string{
		anyRef, providerRef, "#/resources/x:m:R0", "#/resources/x:m:R1", "#/types/x:m:T0", "#/types/x:m:T1", "#/types/x:m:T2",
	})
	object := func() *pschema.ObjectTypeSpec {
		return &pschema.ObjectTypeSpec{Type: "object", Properties: map[string]pschema.PropertySpec{"p": {TypeSpec: drawType(t, refs, 2)}}}
	}
	resource := func() pschema.ResourceSpec {
		return pschema.ResourceSpec{ObjectTypeSpec: *object(), InputProperties: object().Properties, StateInputs: object(), ListInputs: object()}
	}
	overlay := func() bool { return rapid.Bool().Draw(t, "overlay") }
	spec := &pschema.PackageSpec{
		Name: "x", Config: pschema.ConfigSpec{Variables: object().Properties}, Provider: new(resource()),
		Types: map[string]pschema.ComplexTypeSpec{}, Resources: map[string]pschema.ResourceSpec{},
		Functions: map[string]pschema.FunctionSpec{
			"x:m:f": {Inputs: object(), Outputs: object(), IsOverlay: overlay()},
			"x:m:g": {ReturnType: &pschema.ReturnTypeSpec{ObjectTypeSpec: object()}},
			"x:m:h": {ReturnType: &pschema.ReturnTypeSpec{TypeSpec: new(drawType(t, refs, 2))}},
		},
	}
	for i := range 3 {
		typ, res := pschema.ComplexTypeSpec{ObjectTypeSpec: *object()}, resource()
		typ.IsOverlay, res.IsOverlay = overlay(), overlay()
		spec.Types[fmt.Sprint("x:m:T", i)], spec.Resources[fmt.Sprint("x:m:R", i)] = typ, res
	}
	return spec
}

func toJSON(t require.TestingT, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestASpecAndItsFileGetOneReportThatMissesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		spec := drawSpec(t, "#/types/x:m:R0", "#/types/x:m:t0", "#/types/x:m:Gone", "/y/v1.0.0/schema.json#/provider")
		want, text := checkSpec(spec), toJSON(t, spec)
		require.Equal(t, strings.Count(text, "#/"), want.References)
		for _, name := range []string{"s.json", "s.yaml"} {
			checked, err := newSource(name, []byte(text)).check()
			require.NoError(t, err)
			for _, group := range append(checked.report.Classes, checked.report.NotChecked) {
				slices.SortFunc(group.Findings, func(a, b Finding) int { return strings.Compare(a.Location, b.Location) })
			}
			require.Equal(t, want, withoutLines(checked.report))
		}
	})
}

func TestAMinimalSchemaHasNoOverlaysAndNoFaults(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		before := toJSON(t, spec)
		minimal, err := Minimal(spec)
		require.NoError(t, err)
		require.Equal(t, before, toJSON(t, spec))
		require.NotContains(t, toJSON(t, minimal), "isOverlay")
		again, err := Minimal(&minimal)
		require.NoError(t, err)
		require.Equal(t, toJSON(t, minimal), toJSON(t, again))
	})
}

func TestMinimal(t *testing.T) {
	parse := func(text string) (spec pschema.PackageSpec) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &spec))
		return spec
	}
	full := parse(`
name: x
types:
  x:m:Overlay: {type: object, isOverlay: true, properties: {a: {$ref: "#/types/x:m:Helper"}, b: {$ref: "#/types/x:m:Shared"}}}
  x:m:Level: {type: integer, isOverlay: true, enum: [{value: 1}]}
  x:m:Helper: {type: object, properties: {self: {$ref: "#/types/x:m:Helper"}}}
  x:m:MethodOnly: {type: object}
  x:m:Shared: {type: object}
  x:m:Alone: {type: string, enum: [{value: a}]}
resources:
  x:m:Callback: {isOverlay: true, methods: {run: "x:m:Callback/run"}}
  x:m:R:
    methods: {sugar: "x:m:R/sugar"}
    inputProperties:
      two: {description: Kept., oneOf: [{type: string}, {$ref: "#/types/x:m:Overlay"}]}
      three: {oneOf: [{type: string}, {type: array, items: {$ref: "#/resources/x:m:Callback"}}, {$ref: "#/types/x:m:Shared"}]}
      none: {oneOf: [{$ref: "#/types/x:m:Overlay"}, {$ref: "#/resources/x:m:Callback"}]}
      primitive: {type: string, $ref: "#/types/x%3Am%3AOverlay"}
      level: {$ref: "#/types/x:m:Level"}
      list: {type: array, items: {$ref: "#/types/x:m:Overlay"}}
functions:
  x:m:Callback/run: {inputs: {properties: {a: {$ref: "#/types/x:m:MethodOnly"}}}}
  x:m:R/sugar: {isOverlay: true}
`)
	want := parse(`
name: x
types:
  x:m:Shared: {type: object}
  x:m:Alone: {type: string, enum: [{value: a}]}
resources:
  x:m:R:
    inputProperties:
      two: {description: Kept., type: string}
      three: {oneOf: [{type: string}, {$ref: "#/types/x:m:Shared"}]}
      none: {$ref: "pulumi.json#/Any"}
      primitive: {type: string}
      level: {type: integer}
      list: {type: array, items: {$ref: "pulumi.json#/Any"}}
`)
	minimal, err := Minimal(&full)
	require.NoError(t, err)
	require.JSONEq(t, toJSON(t, want), toJSON(t, minimal))
}

func BenchmarkSpec(b *testing.B) {
	spec := &pschema.PackageSpec{Name: "x", Types: map[string]pschema.ComplexTypeSpec{}}
	for i := range 10_000 {
		properties := map[string]pschema.PropertySpec{}
		for j := range 10 {
			properties[fmt.Sprint("p", j)] = pschema.PropertySpec{TypeSpec: pschema.TypeSpec{Ref: fmt.Sprint("#/types/x:m:T", (i+j)%10_000)}}
		}
		spec.Types[fmt.Sprint("x:m:T", i)] = pschema.ComplexTypeSpec{ObjectTypeSpec: pschema.ObjectTypeSpec{Properties: properties}}
	}
	for b.Loop() {
		require.NoError(b, Spec(spec))
	}
}
