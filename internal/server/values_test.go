package server_test

import (
	"archive/zip"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestCheckNamesThePathAndTheCause(t *testing.T) {
	type refusal struct{ program, want string }
	eachForBoth(t, map[string]refusal{
		"a misspelt name":     {"{login: {usrName: a}}", `[login.usrName] unknown property; did you mean "userName"?`},
		"a Terraform name":    {"{name_prefix: a}", `[name_prefix] unknown property; did you mean "namePrefix"?`},
		"a wrong type":        {"{rules: [{name: a}, {name: b, port: x}]}", "[rules[1].port] expected a number, got a string"},
		"a missing property":  {"{rules: [{port: 1}]}", "[rules[0].name] missing required property; set it to a string"},
		"a computed property": {"{arn: a}", "[arn] this property is computed by the provider, and cannot be set; remove it"},
		"a list for one block": {"{login: [{}]}", "[login] expected an object, got an array; write it without the brackets, as " +
			"{pinWo: <string>, token: <string>, userName: <string>, zone: <string>}"},
		"an asset for text": {"{note: !asset a}", "[note] expected a string, got an asset"},
		"several faults":    {`{size: [], tags: {a.b: {}}}`, "[size] expected a number, got an array\n" + `[tags["a.b"]] expected a string, got an object`},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc refusal) {
		_, err := declare(t, p).Check(tc.program)
		require.EqualError(t, err, tc.want)
	})
}

func TestAnUnknownTokenIsNamed(t *testing.T) {
	err := declare(t, newCloud(t).sdk(sdkThing())).Declare("acme:index/thing:Thng", "web").TryUp("{}")
	require.ErrorContains(t, err, `the package acme has no resource type "acme:index/thing:Thng"; did you mean "acme:index/thing:Thing"?`)
}

func TestNestingLimit(t *testing.T) {
	nested := func(open, end string, depth int) string {
		return "{body: " + strings.Repeat(open, depth) + "x" + strings.Repeat(end, depth) + "}"
	}
	r := declare(t, newCloud(t).framework(withID(attributes{"body": fwschema.DynamicAttribute{Optional: true}})))
	deepest := nested("{k: ", "}", 199)
	require.Empty(t, r.Up(deepest).Diff(deepest))
	require.EqualError(t, r.TryUp(nested("{k: ", "}", 200)), `acme:index/thing:Thing "web": body: nested more than 200 levels deep`)
	r.Outputs["body"] = enginetest.Properties(t, nested("[", "]", 3000))["body"]
	require.EqualError(t, r.Destroy(), `acme:index/thing:Thing "web": body: nested more than 3000 levels deep`)
}

func TestConfigIsWhatTheUserWrote(t *testing.T) {
	attributeMode := func(s *schema.Schema) { s.ConfigMode = schema.SchemaConfigModeAttr }
	shapes := fields{
		"a": with(text(), defaultTo("x"), func(s *schema.Schema) { s.RequiredWith = []string{"b"} }), "b": text(),
		"c": with(text(), defaultTo("x"), conflictsWith("d")), "d": text(),
		"flag":    with(optional(schema.TypeBool), defaultTo(false)),
		"tags":    collection(schema.TypeMap, schema.TypeString),
		"rule":    blocks(schema.TypeSet, fields{"port": text()}),
		"egress":  with(oneBlock(fields{"port": text()}), attributeMode),
		"ingress": with(blocks(schema.TypeSet, fields{"port": requiredText(), "description": text()}), attributeMode),
	}
	type sent struct{ program, attribute, want string }
	each(t, map[string]sent{
		"no default":                {"{}", "flag", "null"},
		"a default is no conflict":  {"{d: y}", "c", "null"},
		"an absent map":             {"{}", "tags", "null"},
		"an empty map":              {"{tags: {}}", "tags", "{}"},
		"absent blocks":             {"{}", "rule", "[]"},
		"an absent attribute block": {"{}", "egress", "null"},
		"an empty attribute block":  {"{egress: []}", "egress", "[]"},
		"an attribute block's gaps": {"{ingresses: [{port: a}]}", "ingress", `[{"description":null,"port":"a"}]`},
	}, func(t *testing.T, tc sent) {
		c := newCloud(t)
		r := declare(t, c.sdk(shapes)).Up(tc.program)
		require.Equal(t, tc.want, c.member(c.config, tc.attribute))
		enginetest.RequireProperties(t, tc.program, r.Inputs)
		require.Empty(t, r.Diff(tc.program))
	})
	t.Run("over the protocol", func(t *testing.T) {
		c := newCloud(t)
		declare(t, overProtocol(c.sdkResource(shapes))).Up("{ingresses: [{port: a}]}")
		require.Equal(t, `[{"description":null,"port":"a"}]`, c.member(c.config, "ingress"))
	})
	t.Run("a null single block", func(t *testing.T) {
		c := newCloud(t)
		declare(t, c.framework(frameworkThing())).Up("{login: null, steps: [null, x]}")
		require.Equal(t, `null [null,"x"]`, c.member(c.config, "login")+" "+c.member(c.config, "steps"))
	})
}

// copyConfig plans the configured value, which the Framework finds by the element's index.
type copyConfig struct{}

func (copyConfig) Description(context.Context) string         { return "" }
func (copyConfig) MarkdownDescription(context.Context) string { return "" }
func (copyConfig) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	resp.PlanValue = req.ConfigValue
}

func TestSetElementsKeepTheirValues(t *testing.T) {
	grouped := withID(nil)
	grouped.Blocks = map[string]fwschema.Block{"group": fwschema.SetNestedBlock{NestedObject: fwschema.NestedBlockObject{Attributes: attributes{
		"path":  fwschema.StringAttribute{Required: true},
		"label": fwschema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{copyConfig{}}},
	}}}}
	r := declare(t, newCloud(t).framework(grouped)).Up("{groups: [{path: z, label: Z}, {path: a, label: A}]}")
	require.Equal(t, "[{label: A, path: a}, {label: Z, path: z}]", r.Output("groups"))
}

func TestLargeIntegersGoBackExactly(t *testing.T) {
	const large = "9007199254740993"
	each(t, map[string]struct {
		fields overrides
		output string
	}{
		"as a number": {nil, "9007199254740992"},
		"as a string": {overrides{"serial": {Type: "string"}}, `"` + large + `"`},
	}, func(t *testing.T, tc struct {
		fields overrides
		output string
	}) {
		c := newCloud(t)
		v1 := c.sdkResource(fields{"note": text(), "serial": with(optional(schema.TypeInt), readOnly)})
		v1.UseJSONNumber = true
		v1.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) sdkdiag.Diagnostics {
			d.SetId("id-1")
			return sdkdiag.FromErr(d.Set("serial", 1<<53+1))
		}
		serve := func(thing *schema.Resource) *info.Provider {
			p := c.sdkProvider(thing)
			p.Resources[thingName].Fields = tc.fields
			return p
		}
		r := declare(t, serve(v1)).Up("{note: a}")
		require.Empty(t, r.Refresh())
		require.Equal(t, tc.output, r.Up("{note: b}").Output("serial"))
		require.Equal(t, large, c.member(c.prior, "serial"))

		v2 := *v1
		v2.SchemaVersion, v2.StateUpgraders = 1, []schema.StateUpgrader{{
			Type: v1.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				require.Equal(t, json.Number(large), state["serial"])
				return state, nil
			},
		}}
		require.NoError(t, under(t, r, serve(&v2)).Up("{note: c}").Destroy())
		require.Equal(t, large, c.member(c.prior, "serial"))
	})

	t.Run("as inputs", func(t *testing.T) {
		c := newCloud(t)
		numbers := withID(attributes{"size": fwschema.Int64Attribute{Optional: true}, "ids": fwschema.SetAttribute{Optional: true, ElementType: types.Int64Type}})
		const program = `{size: "` + large + `", ids: ["` + large + `", "9007199254740992"]}`
		r := declare(t, c.framework(numbers)).Up(program)
		require.Empty(t, r.Diff(program))
		require.Len(t, r.Diff(strings.Replace(program, "993", "992", 1)), 1)
		require.Empty(t, r.Refresh())
		require.Equal(t, large+" [9007199254740992,"+large+"]", c.member(c.prior, "size")+" "+c.member(c.prior, "ids"))
	})
}

func TestAssetsAreKnownByTheirHash(t *testing.T) {
	contents := map[info.AssetTranslationKind]func(t *testing.T, given string) string{
		info.BytesAsset: func(_ *testing.T, given string) string { return given },
		info.FileAsset: func(t *testing.T, path string) string {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			return string(data)
		},
		info.FileArchive: func(t *testing.T, path string) string {
			archive, err := zip.OpenReader(path)
			require.NoError(t, err)
			defer func() { require.NoError(t, archive.Close()) }()
			data, err := fs.ReadFile(archive, "file")
			require.NoError(t, err)
			return string(data)
		},
	}
	eachForBoth(t, map[string]info.AssetTranslationKind{
		"contents": info.BytesAsset, "a file": info.FileAsset, "an archive's file": info.FileArchive,
	}, func(t *testing.T, c *cloud, p *info.Provider, kind info.AssetTranslationKind) {
		t.Setenv("TMPDIR", t.TempDir())
		how, tag := &info.AssetTranslation{Kind: kind}, "!asset "
		if how.IsArchive() {
			tag = "!archive "
		}
		p.Resources[thingName].Fields = overrides{"note": {Asset: how}}
		given := func(object string) string {
			text, err := strconv.Unquote(c.member(object, "note"))
			require.NoError(t, err)
			return contents[kind](t, text)
		}
		shown := func(text string) string { return enginetest.Text(enginetest.Value(t, tag+text)) }

		r := declare(t, p).Up("{note: " + tag + "one}")
		require.Equal(t, "one", given(c.config))
		require.Equal(t, shown("one"), r.Output("note"))
		require.Empty(t, r.Diff("{note: "+tag+"one}"))
		require.Empty(t, r.Refresh())
		require.Equal(t, shown("one"), r.Output("note"))
		require.Empty(t, r.Diff("{note: "+tag+"one}"))
		require.Equal(t, changes{"~ note: " + shown("one") + " => " + shown("two")}, r.Diff("{note: "+tag+"two}"))

		r.Up("{note: " + tag + "two}")
		require.Equal(t, "one two", given(c.prior)+" "+given(c.config))
		require.NoError(t, r.Destroy())
		require.Equal(t, "two", given(c.prior))
	})
}

func TestContentsThatAreNotText(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.Resources[thingName].Fields = overrides{"note": {Asset: &info.AssetTranslation{Kind: info.BytesArchive}}}
		r := declare(t, p).Up("{note: !archive one}")
		require.Empty(t, r.Diff("{note: !archive one}"))
		require.Empty(t, r.Refresh())
		require.Equal(t, enginetest.Text(enginetest.Value(t, "!archive one")), r.Output("note"))
		r.Up("{note: !archive one}")
		require.NotContains(t, c.calls, "update")
		require.Len(t, r.Diff("{note: !archive two}"), 1)
	})
}

func TestContentsThatDifferOnlyInBytesThatAreNotText(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		contents := &info.AssetTranslation{Kind: info.BytesAsset}
		p.Resources[thingName].Fields = overrides{"name": {Asset: contents}, "note": {Asset: contents}}
		file := func(contents string) string {
			path := filepath.Join(t.TempDir(), "contents")
			require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
			return "!file " + strconv.Quote(path)
		}
		acute, grave := file("caf\xe9"), file("caf\xe8")
		program := "{name: " + acute + ", note: " + grave + "}"

		r := declare(t, p).Up(program)
		require.Empty(t, r.Diff(program))
		require.Empty(t, r.Refresh())
		require.Empty(t, r.Diff(program))
		require.Len(t, r.Diff("{name: "+acute+", note: "+acute+"}"), 1)
	})
}

func TestTheContentsOfASensitiveAssetAreSecret(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		p.Resources[thingName].Fields = overrides{"password": {Asset: &info.AssetTranslation{Kind: info.BytesAsset}}}
		r := declare(t, p).Up("{password: !asset hunter2}")
		r.RequireHidden("hunter2")
		require.Empty(t, r.Diff("{password: !asset hunter2}"))
	})
}

func TestAnAssetWhoseContentsWereNeverStoredIsNoChange(t *testing.T) {
	c := newCloud(t)
	p := c.sdk(sdkThing())
	p.Resources[thingName].Fields = overrides{"name": {Asset: &info.AssetTranslation{Kind: info.BytesAsset}}}
	r := declare(t, p).Up("{name: !asset hello}")
	delete(r.Outputs, "__trestle")
	r.Up("{name: !asset hello, note: a}")
	require.Equal(t, []string{"create", "update"}, c.calls)
	require.Equal(t, `"hello"`, c.member(c.prior, "name"))
}

func TestAnUnknownBlockIsNotMissingItsRequiredFields(t *testing.T) {
	c := newCloud(t)
	s := withID(attributes{})
	s.Blocks = map[string]fwschema.Block{"login": fwschema.SingleNestedBlock{Attributes: attributes{"user": fwschema.StringAttribute{Required: true}}}}
	require.True(t, declare(t, c.framework(s)).Preview("{login: UNKNOWN}")["login"].ContainsUnknowns())
}
