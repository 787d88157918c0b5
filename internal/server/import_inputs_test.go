package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// counting counts the trials that a provider is asked for. It hides the provider's GenerateResourceConfig.
type counting struct {
	tfshim.Provider
	plans, validations int
}

func countTrials(p *info.Provider) *counting {
	counter := &counting{Provider: p.P}
	p.P = counter
	return counter
}

func (c *counting) PlanResourceChange(ctx context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	c.plans++
	return c.Provider.PlanResourceChange(ctx, r)
}

func (c *counting) ValidateResourceConfig(ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	c.validations++
	return c.Provider.ValidateResourceConfig(ctx, r)
}

// forEachSDKAdapter runs a test on an SDKv2 resource that is linked, and on one of which only the protocol tells.
func forEachSDKAdapter(t *testing.T, build func(*cloud) *schema.Resource, test func(*testing.T, *cloud, *info.Provider)) {
	t.Run("linked", func(t *testing.T) {
		c := newCloud(t)
		test(t, c, c.sdkProvider(build(c)))
	})
	t.Run("protocol", func(t *testing.T) {
		c := newCloud(t)
		test(t, c, overProtocol(build(c)))
	})
}

func storesAHash(s *schema.Schema) {
	s.StateFunc = func(v any) string { return strings.ReplaceAll(v.(string), "x", "hash of x") }
}

func TestImportedInputsCreateTheObjectAgain(t *testing.T) {
	exactlyOne := func(s *schema.Schema) { s.ExactlyOneOf = []string{"file", "image"} }
	setsAll := func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		return d.SetNew("tags_all", d.Get("tags"))
	}
	tagsMap := func() *schema.Schema { return collection(schema.TypeMap, schema.TypeString) }
	type importing struct {
		fields                 fields
		customize              schema.CustomizeDiffFunc
		remote, inputs, warned string
	}
	each(t, map[string]importing{
		"computed values": {
			fields: fields{"cidr": with(text(), computed), "dns": with(optional(schema.TypeBool), computed), "pool": with(text(), computed)},
			remote: `{cidr: 10.0.0.0/16, dns: false, pool: ""}`, inputs: "{cidr: 10.0.0.0/16, dns: false}",
		},
		"a name and its prefix": {
			fields: fields{"name": with(text(), computed, conflictsWith("name_prefix")), "name_prefix": with(text(), computed, conflictsWith("name"))},
			remote: "{name: web-17, name_prefix: web-}", inputs: "{name: web-17}",
		},
		"a value that the plan derives": {
			fields: fields{"tags": tagsMap(), "tags_all": with(tagsMap(), computed)}, customize: setsAll,
			remote: "{tags: {a: b}, tags_all: {a: b}}", inputs: "{tags: {a: b}}",
		},
		"a default that depends on another input": {
			fields: fields{"size": with(optional(schema.TypeInt), defaultTo(1)), "disk": with(text(), computed)},
			customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.Id() != "" || !d.GetRawConfig().GetAttr("disk").IsNull() {
					return nil
				}
				return d.SetNew("disk", fmt.Sprint("for-", d.Get("size")))
			},
			remote: "{size: 9, disk: for-1}", inputs: "{size: 9, disk: for-1}",
		},
		"an empty string in place of a default": {
			fields: fields{"note": with(text(), forceNew, defaultTo("managed")), "mode": with(text(), defaultTo("auto")), "other": text()},
			remote: `{note: "", mode: auto, other: ""}`, inputs: `{note: ""}`,
		},
		"a computed value that is not valid as an input": {
			fields: fields{"tier": with(text(), computed, func(s *schema.Schema) { s.ValidateFunc = validation.StringInSlice([]string{"gold"}, false) })},
			remote: "{tier: legacy}", inputs: "{}",
		},
		"rules that are an attribute, with required zeros": {
			fields: fields{"rule": with(blocks(schema.TypeSet, fields{
				"port": {Type: schema.TypeInt, Required: true}, "protocol": requiredText(), "note": text(), "self": optional(schema.TypeBool),
			}), computed, func(s *schema.Schema) { s.ConfigMode = schema.SchemaConfigModeAttr })},
			remote: `{rule: [{port: 0, protocol: icmp, note: "", self: false}, {port: 22, protocol: tcp, note: ssh, self: false}]}`,
			inputs: "{rules: [{port: 0, protocol: icmp}, {port: 22, protocol: tcp, note: ssh}]}",
		},
		"a plan that demands more than validation": {
			fields: fields{"runtime": text(), "memory": with(optional(schema.TypeInt), defaultTo(128))},
			customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.Get("runtime") == "" {
					return errors.New("runtime must be set")
				}
				return nil
			},
			remote: "{runtime: go, memory: 128}", inputs: "{runtime: go}",
		},
		"a plan that misses a value": {
			fields: fields{"key": with(text(), computed), "columns": collection(schema.TypeList, schema.TypeString), "tier": with(text(), defaultTo("a"))},
			customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.Get("key") == "" {
					return fmt.Errorf("unused: %q", d.Get("columns"))
				}
				return nil
			},
			remote: "{key: k, columns: [k], tier: a}", inputs: "{key: k, columns: [k]}",
		},
		"a block that a read only fills in": {
			fields: fields{"failover": with(blocks(schema.TypeList, fields{"mode": requiredText()}), computed)},
			remote: `{failover: [{mode: ""}]}`, inputs: "{}",
		},
		"a provider that cannot plan a create": {
			fields: fields{"cidr": with(text(), computed), "enabled": with(optional(schema.TypeBool), defaultTo(true))},
			customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.Id() == "" {
					return errors.New("the name is taken")
				}
				return nil
			},
			remote: "{cidr: a, enabled: false}", inputs: "{cidr: a, enabled: false}",
		},
		"code that cannot be read back": {
			fields: fields{"file": with(text(), exactlyOne), "image": with(text(), exactlyOne), "memory": with(optional(schema.TypeInt), defaultTo(128))},
			remote: `{image: "", memory: 128}`, inputs: "{}", warned: "the provider cannot read file back",
		},
		"a password that cannot be read back": {
			fields: fields{"user": with(text(), func(s *schema.Schema) { s.RequiredWith = []string{"password"} }), "password": text()},
			remote: "{user: admin}", inputs: "{user: admin}", warned: "the provider cannot read password back",
		},
		"a deprecated value that is computed": {
			fields: fields{"acl": with(text(), computed, func(s *schema.Schema) { s.Deprecated = "use another resource" })},
			remote: "{acl: private}", inputs: "{}", warned: "deprecated: acl",
		},
	}, func(t *testing.T, tc importing) {
		build := func(c *cloud) *schema.Resource {
			thing := c.sdkResource(tc.fields)
			thing.CustomizeDiff = tc.customize
			return thing
		}
		forEachSDKAdapter(t, build, func(t *testing.T, c *cloud, p *info.Provider) {
			c.remote = tc.remote
			r := declare(t, p).Import("id-7")
			enginetest.RequireProperties(t, tc.inputs, r.Inputs)
			_, err := r.Check(tc.inputs)
			if tc.warned != "" {
				requireWarning(t, r.Engine, tc.warned)
			} else {
				require.Empty(t, r.Take(diag.Warning))
				require.NoError(t, err)
				require.Empty(t, r.Diff(tc.inputs))
			}
		})
	})
}

func TestImportWritesADeprecatedValueThatWouldBeCleared(t *testing.T) {
	build := func(c *cloud) *schema.Resource {
		return c.sdkResource(fields{"acl": with(text(), func(s *schema.Schema) { s.Deprecated = "use another resource" })})
	}
	forEachSDKAdapter(t, build, func(t *testing.T, c *cloud, p *info.Provider) {
		c.remote = "{acl: private}"
		enginetest.RequireProperties(t, c.remote, declare(t, p).Import("id-7").Inputs)
	})
}

func TestImportLeavesOutAnEmptyBlockThatWouldGetDefaults(t *testing.T) {
	build := func(c *cloud) *schema.Resource {
		thing := c.sdkResource(fields{"health": with(blocks(schema.TypeList, fields{"count": with(text(), defaultTo("1"))}), computed)})
		thing.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) sdkdiag.Diagnostics {
			return sdkdiag.FromErr(d.Set("health", []any{nil}))
		}
		return thing
	}
	forEachSDKAdapter(t, build, func(t *testing.T, _ *cloud, p *info.Provider) {
		r := declare(t, p).Import("id-7")
		enginetest.RequireProperties(t, "{}", r.Inputs)
		require.Empty(t, r.Diff("{}"))
	})
}

func TestImportWarnsOfAChangeThatNoInputsAvoid(t *testing.T) {
	c := newCloud(t)
	c.remote = "{data: hash of x}"
	data := with(text(), defaultTo("y"), storesAHash)
	r := declare(t, c.sdk(fields{"data": data})).Import("id-7")
	require.NotEmpty(t, r.Diff(c.remote))
	requireWarning(t, r.Engine, "the provider plans to change data")
}

func TestImportOfManyFieldsTakesFewTrials(t *testing.T) {
	members, remote, want := fields{}, []string{}, []string{}
	for i := range 60 {
		add := func(kind string, s *schema.Schema, value string, written bool) {
			name := fmt.Sprint(kind, i)
			members[name], remote = s, append(remote, name+": "+value)
			if written {
				want = append(want, name+": "+value)
			}
		}
		add("plain", text(), "x", true)
		add("empty", text(), `""`, false)
		add("usual", with(text(), defaultTo("auto")), "auto", false)
		add("off", with(optional(schema.TypeBool), defaultTo(true)), "false", true)
		add("chosen", with(text(), computed), "y", true)
	}
	forEachSDKAdapter(t, func(c *cloud) *schema.Resource { return c.sdkResource(members) }, func(t *testing.T, c *cloud, p *info.Provider) {
		c.remote = "{" + strings.Join(remote, ", ") + "}"
		trials := countTrials(p)
		r := declare(t, p).Import("id-7")
		require.Equal(t, []int{2, 3}, []int{trials.plans, trials.validations})
		enginetest.RequireProperties(t, "{"+strings.Join(want, ", ")+"}", r.Inputs)
		r.RequireSame(r.Inputs)
	})
}

func TestImportKeepsToItsBoundsWhenNothingValidates(t *testing.T) {
	c := newCloud(t)
	members, remote := fields{}, []string{}
	for i := range 300 {
		members[fmt.Sprint("f", i)] = with(text(), computed, func(s *schema.Schema) { s.ValidateFunc = validation.IsUUID })
		remote = append(remote, fmt.Sprint("f", i, ": x"))
	}
	c.remote = "{" + strings.Join(remote, ", ") + "}"
	p := c.sdk(members)
	trials := countTrials(p)
	declare(t, p).Import("id-7")
	require.Equal(t, []int{0, inputs.MaxValidations}, []int{trials.plans, trials.validations}, "an invalid config is never planned")
}

func TestEveryLinkedAdapterGeneratesConfig(t *testing.T) {
	c := newCloud(t)
	linked := c.sdk(fields{"note": text()}).P
	renamed, _ := legacy.Add(linked, tfshim.Resources, thingName)
	object := func(id cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"id": id, "note": cty.StringVal("a")})
	}
	each(t, map[string]tfshim.Provider{
		"SDKv2": linked, "muxed": protocol.Mux(linked), "renamed": renamed,
		"protocol":  overProtocol(c.sdkResource(fields{"note": text()})).P,
		"Framework": c.framework(withID(attributes{"note": optionalString})).P,
	}, func(t *testing.T, p tfshim.Provider) {
		state := object(cty.StringVal("id-7"))
		encoded, err := msgpack.Marshal(state, state.Type())
		require.NoError(t, err)
		response, err := p.(tfshim.ConfigGenerator).GenerateResourceConfig(t.Context(), &tfprotov6.GenerateResourceConfigRequest{
			TypeName: thingName, State: &tfprotov6.DynamicValue{MsgPack: encoded},
		})
		require.NoError(t, err)
		config, err := msgpack.Unmarshal(response.Config.MsgPack, state.Type())
		require.NoError(t, err)
		require.Equal(t, object(cty.NullVal(cty.String)), config)
	})
}

// suggesting is a provider that answers GenerateResourceConfig with fixed JSON.
type suggesting struct {
	tfshim.Provider
	config string
}

func (s suggesting) GenerateResourceConfig(context.Context, *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return &tfprotov6.GenerateResourceConfigResponse{Config: &tfprotov6.DynamicValue{JSON: []byte(s.config)}}, nil
}

func TestImportStartsFromTheProvidersSuggestion(t *testing.T) {
	each(t, map[string]struct{ suggested, inputs string }{
		"it knows what it chose":   {`{"note": "a", "cidr": "b"}`, "{note: a, cidr: b}"},
		"it leaves out too much":   {`{"cidr": "b"}`, "{note: a, cidr: b}"},
		"it does not fit a schema": {`{"unheard_of": 1}`, "{note: a, cidr: b, address: c}"},
	}, func(t *testing.T, tc struct{ suggested, inputs string }) {
		c := newCloud(t)
		chosen := fwschema.StringAttribute{Optional: true, Computed: true}
		p := c.framework(withID(attributes{"note": optionalString, "cidr": chosen, "address": chosen}))
		p.P = suggesting{p.P, tc.suggested}
		requireImport(t, c, p, imported{"{note: a, cidr: b, address: c}", tc.inputs})
	})
}
