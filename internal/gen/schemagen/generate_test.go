package schemagen

import (
	"bytes"
	"io"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var extraTypes = map[string]pschema.ComplexTypeSpec{"x:index/Size:Size": {
	ObjectTypeSpec: pschema.ObjectTypeSpec{Type: "string"}, Enum: []pschema.EnumValueSpec{{Value: "small"}},
}}

func TestPropertyTypes(t *testing.T) {
	list := &tfshim.Field{Kind: tfshim.List, Optional: true, Elem: &tfshim.Field{}}
	block := blocks(1, fields{"a": optionalString})
	const size, resource = `{"type":"string","$ref":"#/types/x:index/Size:Size"}`, `{"$ref":"#/resources/x:index/thing:Thing"}`
	for name, c := range map[string]struct {
		field         *tfshim.Field
		override      info.Schema
		input, output string
	}{
		"integer":   {field: &tfshim.Field{Kind: tfshim.Number, Integer: true}, input: `{"type":"integer"}`},
		"dynamic":   {field: &tfshim.Field{Kind: tfshim.Dynamic}, input: `{"$ref":"pulumi.json#/Any"}`},
		"map":       {field: shapetest.FieldOfType(cty.Map(cty.Bool)), input: `{"type":"object","additionalProperties":{"type":"boolean"}}`},
		"tuple":     {field: shapetest.FieldOfType(cty.Tuple([]cty.Type{cty.Bool})), input: `{"$ref":"#/types/x:index/ThingData:ThingData"}`},
		"sensitive": {field: &tfshim.Field{Sensitive: true}, input: `{"type":"string","secret":true}`},
		"write-only": {
			field: &tfshim.Field{WriteOnly: true},
			input: `{"type":"string","secret":true,"description":"This input is write-only: the provider is sent it, and never returns it."}`,
		},
		"force new": {
			&tfshim.Field{ForceNew: true}, info.Schema{},
			`{"type":"string","willReplaceOnChanges":true,"description":"Changing this replaces the resource."}`, `{"type":"string"}`,
		},
		"flattened":  {list, info.Schema{MaxItemsOne: new(true)}, `{"type":"string"}`, ""},
		"primitive":  {&tfshim.Field{Kind: tfshim.Number}, info.Schema{Type: "string"}, `{"type":"string"}`, ""},
		"archive":    {optionalString, info.Schema{Asset: &info.AssetTranslation{Kind: info.FileArchive}}, `{"$ref":"pulumi.json#/Archive"}`, ""},
		"enum":       {optionalString, info.Schema{Type: "x:index/Size:Size"}, size, ""},
		"enum array": {list, info.Schema{Type: "x:index/Size:Size[]"}, `{"type":"array","items":{"$ref":"#/types/x:index/Size:Size"}}`, ""},
		"enum items": {list, info.Schema{Elem: &info.Schema{Type: "x:index/Size:Size"}}, `{"type":"array","items":` + size + `}`, ""},
		"resource":   {optionalString, info.Schema{Type: thing}, resource, `{"type":"string"}`},
		"alternatives": {
			optionalString, info.Schema{Type: "string", AltTypes: []tokens.Type{thing, "x:index/Size:Size", "string"}},
			`{"type":"string","oneOf":[{"type":"string"},` + resource + `,` + size + `]}`, `{"type":"string"}`,
		},
		"type name":           {block, info.Schema{TypeName: new("Mine")}, `{"$ref":"#/types/x:index/Mine:Mine"}`, ""},
		"nested type":         {block, info.Schema{Elem: &info.Schema{NestedType: "Mine", TypeName: new("No")}}, `{"$ref":"#/types/x:index/Mine:Mine"}`, ""},
		"single block's name": {object(nil), info.Schema{Elem: &info.Schema{NestedType: "Mine"}}, `{"$ref":"#/types/x:index/Mine:Mine"}`, ""},
		"single block's type": {object(nil), info.Schema{Elem: &info.Schema{Type: "pulumi.json#/Json"}}, `{"$ref":"pulumi.json#/Json"}`, ""},
		"default": {
			&tfshim.Field{Kind: tfshim.Number, Integer: true}, info.Schema{Default: &info.Default{Value: 3, EnvVars: []string{"N"}}},
			`{"type":"integer","default":3,"defaultInfo":{"environment":["N"]}}`, "",
		},
		"secret default": {&tfshim.Field{Sensitive: true}, info.Schema{Default: &info.Default{Value: "pw"}}, `{"type":"string","secret":true}`, ""},
		"renamed in C#":  {optionalString, info.Schema{CSharpName: "D"}, `{"type":"string","language":{"csharp":{"name":"D"}}}`, ""},
		"deprecated":     {&tfshim.Field{Deprecation: "theirs"}, info.Schema{DeprecationMessage: "ours"}, `{"type":"string","deprecationMessage":"ours"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.override.Name = "data"
			provider := withThing(fields{"data": c.field}, map[string]*info.Schema{"data": &c.override})
			provider.ExtraTypes = extraTypes
			resource := generate(t, provider).Resources[thing]
			if c.output == "" {
				c.output = c.input
			}
			assertJSON(t, c.input, resource.InputProperties["data"])
			assertJSON(t, c.input, resource.StateInputs.Properties["data"])
			assertJSON(t, c.output, resource.Properties["data"])
		})
	}
}

func TestRequiredSets(t *testing.T) {
	unflagged := shapetest.FieldOfType(cty.Set(cty.Object(map[string]cty.Type{"port": cty.Number})))
	unflagged.Optional = true
	provider := withThing(fields{
		"id": computedString, "name": requiredString, "needed": requiredString, "extra": optionalString, "arn": computedString,
		"marked": requiredString, "omitted": optionalString, "ingress": unflagged,
		"filled": {Required: true, HasDefault: true}, "password": {Required: true, WriteOnly: true},
		"rule":   blocks(0, fields{"port": requiredString, "state": computedString}),
		"status": {Kind: tfshim.Object, Computed: true, Fields: fields{"code": computedString}},
	}, map[string]*info.Schema{"marked": {MarkAsOptional: new(true)}, "omitted": {Omit: true}})
	provider.SetAutonaming(20, "-")
	spec := generate(t, provider)

	resource := spec.Resources[thing]
	assert.Equal(t, []string{"extra", "filled", "ingresses", "marked", "name", "needed", "password", "rules"}, keys(resource.InputProperties))
	assert.Equal(t, []string{"needed", "password"}, resource.RequiredInputs)
	assert.Equal(t, []string{"arn", "filled", "name", "needed", "status"}, resource.Required)
	assert.Empty(t, spec.Types["x:index/ThingStatus:ThingStatus"].Required)
	assert.Equal(t, keys(resource.Properties), keys(resource.StateInputs.Properties))
	assert.Empty(t, resource.StateInputs.Required)
	assertJSON(t, `{"type":"object","properties":{"port":{"type":"number"}}}`, spec.Types["x:index/ThingIngress:ThingIngress"])
	assertJSON(t, `{"type":"object","properties":{"port":{"type":"string"},"state":{"type":"string"}},"required":["port"],
		"language":{"nodejs":{"requiredOutputs":["port","state"]}}}`, spec.Types["x:index/ThingRule:ThingRule"])
}

func TestEveryCategory(t *testing.T) {
	provider := withThing(fields{"id": computedString}, nil)
	p := provider.P.(*schemas)
	p.config = fields{"region": requiredString, "assume_role": blocks(0, fields{"arn": requiredString})}
	p.members[tfshim.ListResources] = map[string]fields{"x_thing": {"filter": blocks(0, fields{"key": requiredString})}}
	p.members[tfshim.DataSources] = map[string]fields{"x_thing": {
		"name": requiredString, "tag": blocks(0, fields{"key": requiredString, "value": computedString}),
	}}
	p.members[tfshim.EphemeralResources] = map[string]fields{"x_token": {"value": computedString}}
	p.functions = map[string]*tfshim.Function{
		"join": {
			Parameters: []tfshim.Parameter{{Name: "the_separator", Field: requiredString}},
			Variadic:   &tfshim.Parameter{Name: "part", Field: requiredString}, Result: &tfshim.Field{},
		},
		"parse": {Result: object(fields{"host_name": optionalString})},
	}
	provider.Resources["x_thing"].Aliases = []info.Alias{{Type: new("x:index/old:Old")}}
	provider.DataSources = map[string]*info.DataSource{"x_thing": {Tok: "x:index/getThing:getThing", DeprecationMessage: "gone"}}
	provider.EphemeralResources = map[string]*info.DataSource{"x_token": {Tok: "x:index/openToken:openToken"}}
	provider.Functions = map[string]*info.Function{"join": {Tok: "x:index/join:join"}, "parse": {Tok: "x:index/parse:parse"}}
	spec := generate(t, provider)

	assert.Equal(t, []string{
		"x:config/assumeRoles:assumeRoles", "x:index/ProviderAssumeRole:ProviderAssumeRole", "x:index/ThingListFilter:ThingListFilter",
		"x:index/getThingTag:getThingTag",
	}, keys(spec.Types))
	assert.Equal(t, []string{"region"}, spec.Config.Required)
	assert.Equal(t, []string{"region"}, spec.Provider.RequiredInputs)
	assert.Equal(t, []string{"assumeRoles", "region"}, keys(spec.Provider.InputProperties))
	assert.Contains(t, spec.Functions, spec.Provider.Methods["terraformConfig"])
	assert.Equal(t, []string{"filters"}, keys(spec.Resources[thing].ListInputs.Properties))
	assert.Equal(t, "x:index/old:Old", spec.Resources[thing].Aliases[0].Type)

	lookup := spec.Functions["x:index/getThing:getThing"]
	assert.Equal(t, []string{"name", "tags"}, keys(lookup.Inputs.Properties))
	assert.Equal(t, []string{"name", "id"}, lookup.ReturnType.ObjectTypeSpec.Required)
	assert.Equal(t, []string{"key", "value"}, spec.Types["x:index/getThingTag:getThingTag"].Required)
	assert.Equal(t, "gone", lookup.DeprecationMessage)
	assert.True(t, spec.Functions["x:index/openToken:openToken"].ReturnType.ObjectTypeSpec.Properties["value"].Secret)
	assertJSON(t, `{"inputs":{"type":"object","required":["theSeparator"],
		"properties":{"theSeparator":{"type":"string"},"part":{"type":"array","items":{"type":"string"}}}},
		"multiArgumentInputs":["theSeparator","part"],"outputs":{"type":"string"}}`, spec.Functions["x:index/join:join"])
	assertJSON(t, `{"outputs":{"type":"object","properties":{"hostName":{"type":"string"}}}}`, spec.Functions["x:index/parse:parse"])
}

func TestFaultsNameTheirCause(t *testing.T) {
	override := func(o info.Schema) func(*info.Provider) {
		return func(p *info.Provider) {
			p.Resources["x_thing"].Fields = map[string]*info.Schema{"rule": {Elem: &info.Schema{Fields: map[string]*info.Schema{"api": &o}}}}
		}
	}
	const field = "resource x_thing: rule.api: "
	for want, edit := range map[string]func(*info.Provider){
		field + "the type x:index/Gone:Gone does not exist":                                  override(info.Schema{AltTypes: []tokens.Type{"x:index/Gone:Gone"}}),
		field + "the type x:index/size:Size does not exist; it is spelled x:index/Size:Size": override(info.Schema{Type: "x:index/size:Size"}),
		field + "the type x:index/Thing:Thing does not exist; it is spelled " + thing:        override(info.Schema{Type: "x:index/Thing:Thing"}),
		field + "its type is given a name, but it is not an object":                          override(info.Schema{TypeName: new("A")}),
		field + "its Default.Value is of type int, but the field is of type string":          override(info.Schema{Default: &info.Default{Value: 1}}),
		"rule: its type is given the name Size, which a different type has": func(p *info.Provider) {
			p.Resources["x_thing"].Fields = map[string]*info.Schema{"rule": {NestedType: "Size"}}
		},
		`x_thing: the override "rules" names no field`: func(p *info.Provider) {
			p.Resources["x_thing"].Fields = map[string]*info.Schema{"rules": {}}
		},
		`the resource "x_thng" is mapped, but the provider has none of that name; did you mean "x_thing"?`: func(p *info.Provider) {
			p.Resources["x_thng"] = &info.Resource{Tok: "x:index/a:A"}
		},
		`resource x_thing: the token "y:index/a:A" is not of the form`: func(p *info.Provider) { p.Resources["x_thing"].Tok = "y:index/a:A" },
		"is that of the extra resource x:index/other:THING, ignoring case": func(p *info.Provider) {
			p.ExtraResources = map[string]pschema.ResourceSpec{"x:index/other:THING": {}}
		},
		"x:index/ThingRule:ThingRule": func(p *info.Provider) {
			p.SchemaPostProcessor = func(spec *pschema.PackageSpec) { clear(spec.Types) }
		},
		"UpstreamRepoPath": func(p *info.Provider) { p.UpstreamRepoPath = "no-such-folder" },
	} {
		provider := withThing(fields{"rule": blocks(0, fields{"api": optionalString})}, nil)
		provider.ExtraTypes = extraTypes
		edit(provider)
		_, err := Generate("x", "", provider, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnElemThatWouldDoNothingIsAFault(t *testing.T) {
	for name, elem := range map[string]*info.Schema{"list": {Name: "a"}, "single": {Secret: new(true)}} {
		provider := withThing(fields{"list": blocks(0, nil), "single": object(nil)}, map[string]*info.Schema{name: {Elem: elem}})
		_, err := Generate("x", "", provider, nil)
		assert.ErrorContains(t, err, "x_thing: "+name+": its Elem sets what only the field itself can have")
	}
}

func TestPostProcessorMaySupplyAType(t *testing.T) {
	provider := withThing(fields{"size": optionalString}, map[string]*info.Schema{"size": {Type: "x:index/Size:Size"}})
	provider.SchemaPostProcessor = func(spec *pschema.PackageSpec) { spec.Types = extraTypes }
	assert.Equal(t, "#/types/x:index/Size:Size", generate(t, provider).Resources[thing].Properties["size"].Ref)
}

func TestWhatAPostProcessorAddsIsFinishedOnce(t *testing.T) {
	const token = "x:index/Added:Added"
	shared := properties{"added": {TypeSpec: pschema.TypeSpec{Type: "string"}, DeprecationMessage: `a\b`}}
	provider := withResources(nil)
	provider.SchemaPostProcessor = func(spec *pschema.PackageSpec) {
		spec.Resources[token] = pschema.ResourceSpec{ObjectTypeSpec: pschema.ObjectTypeSpec{Properties: shared}, InputProperties: shared}
	}
	for range 2 {
		assertJSON(t, `{"type":"string","deprecationMessage":"a\\\\b","language":{"csharp":{"name":"AddedValue"}}}`,
			generate(t, provider).Resources[token].Properties["added"])
	}
}

func warningsOf(t *testing.T, provider *info.Provider) string {
	var warnings bytes.Buffer
	_, err := Generate("x", "", provider, diag.DefaultSink(io.Discard, &warnings, diag.FormatOptions{Color: colors.Never}))
	require.NoError(t, err)
	return warnings.String()
}

func TestUnmappedResourceWarnsUnlessIgnored(t *testing.T) {
	provider := withResources(map[string]fields{"x_forgotten": nil, "x_ignored": nil})
	provider.Resources, provider.IgnoreMappings = nil, []string{"x_ignored", "x_unreal"}
	assert.Empty(t, generate(t, provider).Resources)
	warnings := warningsOf(t, provider)
	assert.Contains(t, warnings, "resource x_forgotten has no token")
	assert.Contains(t, warnings, "x_unreal")
	assert.NotContains(t, warnings, "x_ignored")
}

func TestUnusedMetadataWarns(t *testing.T) {
	provider := withResources(nil)
	provider.MetadataInfo = info.NewProviderMetadata(nil)
	assert.Contains(t, warningsOf(t, provider), "MetadataInfo has no effect")
	provider.MustApplyAutoAliases()
	assert.Empty(t, warningsOf(t, provider))
}

func TestCSharpMemberNamedLikeItsClass(t *testing.T) {
	provider := withThing(fields{"thing": optionalString, "thing_value": computedString, "item": optionalString}, nil)
	resource := generate(t, provider).Resources[thing]
	for _, set := range resourceProperties(resource) {
		assertJSON(t, `{"csharp":{"name":"ThingValueValue"}}`, set["thing"].Language)
	}

	provider.Resources["x_thing"].CSharpName = "Item"
	resource = generate(t, provider).Resources[thing]
	assertJSON(t, `{"csharp":{"name":"Item"}}`, resource.Language)
	assertJSON(t, `{"csharp":{"name":"ItemValue"}}`, resource.Properties["item"].Language)
	assert.Empty(t, resource.Properties["thing"].Language)

	provider.P.(*schemas).config = fields{"config": optionalString}
	assertJSON(t, `{"csharp":{"name":"ConfigValue"}}`, generate(t, provider).Config.Variables["config"].Language)
}

func TestDocsUsePulumiNames(t *testing.T) {
	provider := withThing(fields{
		"name_prefix": {Optional: true, Description: "Unused.", Deprecation: "Use `rule` of x_thing."},
		"rule":        blocks(0, fields{"max_size": {Optional: true, Description: "Needs name_prefix."}}),
	}, nil)
	provider.Resources["x_thing"].Docs = &info.Doc{Markdown: []byte(
		"# x_thing\nHas `rule`.\n## Arguments\n* `name_prefix` - (Optional) See `max_size`.\n## Import\n```\nterraform import x_thing.a b\n```\n")}
	spec := generate(t, provider)
	assert.Equal(t, "Has `rules`.\n\n## Import\n\n```sh\n$ pulumi import x:index/thing:Thing a b\n```\n", spec.Resources[thing].Description)
	assertJSON(t, "{\"type\":\"string\",\"description\":\"See `maxSize`.\",\"deprecationMessage\":\"Use `rules` of x.Thing.\"}",
		spec.Resources[thing].Properties["namePrefix"])
	assert.Equal(t, "Needs namePrefix.", spec.Types["x:index/ThingRule:ThingRule"].Properties["maxSize"].Description)
}

func TestMetadataAndLanguages(t *testing.T) {
	provider := withResources(nil)
	provider.Description, provider.License, provider.LogoURL = "About.", "MIT", "https://x.test/logo"
	provider.JavaScript = &info.JavaScript{Dependencies: map[string]string{"a": "1"}, Overlay: &info.Overlay{}}
	provider.Python = &info.Python{PyProject: struct{ Enabled bool }{true}, InputTypes: info.PythonInputTypeClasses}
	provider.Golang = &info.Golang{ImportBasePath: "x.test/sdk/x", RespectSchemaVersion: true}
	provider.CSharp = &info.CSharp{Namespaces: map[string]string{"x": "Ex"}}
	provider.Java = &info.Java{BasePackage: "test.x"}
	assertJSON(t, `{"name":"x","version":"1.0.0","description":"About.","license":"MIT","logoUrl":"https://x.test/logo",
		"meta":{"moduleFormat":"(.*)(?:/[^/]*)"},"language":{
		"nodejs":{"compatibility":"tfbridge20","disableUnionOutputTypes":true,"packageDescription":"About.","dependencies":{"a":"1"}},
		"python":{"compatibility":"tfbridge20","pyproject":{"enabled":true},"inputTypes":"classes"},
		"go":{"generateExtraInputTypes":true,"importBasePath":"x.test/sdk/x","respectSchemaVersion":true},
		"csharp":{"compatibility":"tfbridge20","namespaces":{"x":"Ex"}},"java":{"basePackage":"test.x"}}}`,
		new(generate(t, provider)).Info())
}
