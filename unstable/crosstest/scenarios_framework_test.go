package crosstest

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

type (
	attributes = map[string]schema.Attribute
	blocks     = map[string]schema.Block
)

func framework(a attributes) Subject { return Framework(schema.Schema{Attributes: a}) }

var (
	optionalString = schema.StringAttribute{Optional: true}
	computedString = schema.StringAttribute{Optional: true, Computed: true}
)

func vlans(computed bool) scenario {
	const a, b = `{ name = "a", tag = "1" }`, `{ name = "b", tag = "2" }`
	return scenario{framework(attributes{"vlans": schema.SetNestedAttribute{
		Optional: true, Computed: computed,
		NestedObject: schema.NestedAttributeObject{Attributes: attributes{"name": computedString, "tag": computedString}},
	}}), []Step{
		Apply("vlans = [" + a + "]"), Apply("vlans = [" + b + ", " + a + "]"), Apply("vlans = [" + b + "]"),
	}, "create same update same update same"}
}

// unknownElements puts an unknown element in nested attributes, with and without a prior value around it.
func unknownElements() scenario {
	leaf := schema.NestedAttributeObject{Attributes: attributes{"name": optionalString, "tag": computedString}}
	set := schema.SetNestedAttribute{Optional: true, NestedObject: leaf}
	holder := attributes{"set": set}
	const config = `
		set     = [%[1]s]
		single  = { set = [%[1]s] }
		list    = [{ set = [%[1]s] }, %[2]s]
		by_name = { a = { set = [%[1]s] }, b = %[2]s }
		sets    = [{ set = [%[1]s] }]
		block { set = [%[1]s] }
		group { set = [%[1]s] }`
	unknown := Preview(fmt.Sprintf(config, "local.unknown", "local.unknown"))
	return scenario{Framework(schema.Schema{
		Attributes: attributes{
			"set": set, "single": schema.SingleNestedAttribute{Optional: true, Attributes: holder},
			"list":    schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: holder}},
			"by_name": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: holder}},
			"sets":    schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: holder}},
		},
		Blocks: blocks{
			"block": schema.SingleNestedBlock{Attributes: holder},
			"group": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: holder}},
		},
	}), []Step{
		unknown, Apply(``), unknown, Apply(fmt.Sprintf(config, `{ name = "a", tag = "1" }`, "{}")), unknown,
	}, "create create same update update same update"}
}

// copyConfig relies on the Framework pairing each planned set element with its configured one, by position.
type copyConfig struct{ planmodifier.String }

func (copyConfig) Description(context.Context) string { return "" }

func (copyConfig) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	resp.PlanValue = req.ConfigValue
}

// echo stores what it plans.
type echo struct {
	schema    schema.Schema
	upgraders map[int64]resource.StateUpgrader
}

func subjectOf(r resource.Resource) Subject {
	return FrameworkProvider(func() provider.Provider { return memory.FrameworkProvider{Resource: r} }, memory.TypeName, "")
}

func (r echo) subject() Subject { return subjectOf(r) }

func (echo) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = memory.TypeName
}

func (r echo) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r echo) UpgradeState(context.Context) map[int64]resource.StateUpgrader { return r.upgraders }

// timeout returns an operation's timeout as JSON. Private state carries it to the later calls, where it is compared.
func (r echo) timeout(ctx context.Context, from tfsdk.State, operation string, diags *diag.Diagnostics) []byte {
	if r.schema.Blocks["timeouts"] == nil {
		return nil
	}
	var text types.String
	diags.Append(from.GetAttribute(ctx, path.Root("timeouts").AtName(operation), &text)...)
	timeout, err := time.ParseDuration(text.ValueString())
	if err != nil {
		diags.AddError("no timeout for "+operation, err.Error())
	}
	return []byte(strconv.Quote(timeout.String()))
}

func (r echo) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Private.SetKey(ctx, "create", r.timeout(ctx, resp.State, "create", &resp.Diagnostics))
}

func (r echo) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Private.SetKey(ctx, "update", r.timeout(ctx, resp.State, "update", &resp.Diagnostics))
}

func (echo) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (r echo) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.timeout(ctx, req.State, "delete", &resp.Diagnostics)
}

func frameworkTimeouts() Subject {
	return echo{schema: schema.Schema{Attributes: attributes{"note": optionalString}, Blocks: blocks{
		"timeouts": schema.SingleNestedBlock{
			Attributes: attributes{"create": optionalString, "update": optionalString, "delete": optionalString},
		},
	}}}.subject()
}

const timeoutsBlock = "timeouts {\ncreate = \"1m\"\nupdate = \"2m\"\ndelete = \"3m\"\n}\n"

// retyped upgrades through a declared prior schema, which reads the old state only if it is exactly as written.
func retyped() scenario {
	assets := func(first schema.Attribute) schema.Attribute {
		return schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
			"config": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"first": first}},
		}}
	}
	before := schema.Schema{Attributes: attributes{
		"assets": assets(schema.BoolAttribute{Optional: true}), "size": optionalString, "old_name": optionalString,
	}}
	after := schema.Schema{Version: 1, Attributes: attributes{
		"assets": assets(schema.DynamicAttribute{Optional: true}), "size": schema.Int64Attribute{Optional: true},
		"new_name": optionalString,
	}}
	upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		var size, name string
		resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("size"), &size)...)
		resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("old_name"), &name)...)
		number, _ := strconv.ParseInt(size, 10, 64)
		type config struct {
			First types.Dynamic `tfsdk:"first"`
		}
		var state struct {
			Assets struct {
				Config config `tfsdk:"config"`
			} `tfsdk:"assets"`
			Size int64  `tfsdk:"size"`
			Name string `tfsdk:"new_name"`
		}
		state.Size, state.Name = number, name
		resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	}
	upgraded := echo{after, map[int64]resource.StateUpgrader{0: {PriorSchema: &before, StateUpgrader: upgrade}}}
	return scenario{echo{schema: before}.subject(), []Step{
		Apply("assets = { config = {} }\nsize = \"7\"\nold_name = \"a\""), Upgrade(upgraded.subject()),
		Apply("assets = { config = {} }\nsize = 7\nnew_name = \"a\""),
	}, "create same same same"}
}

// replacer asks for a replacement at one path, whatever changes.
type replacer struct {
	echo
	at path.Path
}

func (r replacer) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.Plan.Raw.IsNull() && !req.Plan.Raw.Equal(req.State.Raw) {
		resp.RequiresReplace = path.Paths{r.at}
	}
}

func replacingAt(at path.Path) Subject {
	rule := attributes{"v": optionalString, "note": optionalString}
	r := replacer{echo{schema: schema.Schema{Attributes: attributes{
		"rules": schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: rule}},
		"body":  schema.DynamicAttribute{Optional: true},
	}}}, at}
	return subjectOf(r)
}

// replacingAtWriteOnly has a write-only object, which is null in every state and plan.
func replacingAtWriteOnly(at path.Path) Subject {
	r := replacer{echo{schema: schema.Schema{Attributes: attributes{
		"note": optionalString,
		"login": schema.SingleNestedAttribute{Optional: true, WriteOnly: true, Attributes: attributes{
			"password": schema.StringAttribute{Optional: true, WriteOnly: true},
		}},
	}}}, at}
	return subjectOf(r)
}

var writeOnlyLoginSteps = []Step{Apply(`login = { password = "a" }`), Apply("note = \"a\"\nlogin = { password = \"b\" }")}

type configurable struct{ memory.FrameworkProvider }

func (configurable) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{
		"k": providerschema.ListAttribute{Optional: true, ElementType: types.StringType},
	}
}

const oddKeysEverywhere = `
	by_name = { Name = { max_size = 1 }, service_name = { max_size = 2 }, "a.b/c" = { max_size = %[1]d } }
	body    = { Name = 1, service_name = { camelKey = 2, "a.b/c" = %[1]d } }`

var frameworkScenarios = map[string]scenario{
	"framework_set_with_computed_members":          vlans(false),
	"framework_computed_set_with_computed_members": vlans(true),
	"framework_set_elements_keep_their_members": {
		Framework(schema.Schema{Blocks: blocks{"group": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{
			Attributes: attributes{
				"path": schema.StringAttribute{Required: true},
				"label": schema.StringAttribute{
					Optional: true, Computed: true, PlanModifiers: []planmodifier.String{copyConfig{}},
				},
			},
		}}}}),
		[]Step{Apply("group {\npath = \"z\"\nlabel = \"Z\"\n}\ngroup {\npath = \"a\"\nlabel = \"A\"\n}"), Refresh()},
		"create same same same",
	},
	"framework_null_element_in_provider_config": {
		FrameworkProvider(func() provider.Provider {
			return configurable{memory.FrameworkProvider{Resource: echo{schema: schema.Schema{Attributes: attributes{"note": optionalString}}}}}
		}, memory.TypeName, `k = [null, "x"]`),
		[]Step{Apply(``)}, "create same",
	},
	"framework_unknown_elements": unknownElements(),
	"framework_single_block_is_null_or_empty": {
		Framework(schema.Schema{Blocks: blocks{"tls": schema.SingleNestedBlock{Attributes: attributes{"mode": optionalString}}}}),
		[]Step{Apply(``), Apply(`tls {}`), Apply(`tls { mode = "on" }`), Apply(``)},
		"create same update same update same update same",
	},
	"framework_replace_inside_a_map": {
		framework(attributes{"rules": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
			Attributes: attributes{"v": schema.StringAttribute{
				Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			}},
		}}}),
		[]Step{Apply(`rules = { k = { v = "a" } }`), Preview(`rules = { k = null }`), Apply(`rules = { k = { v = null } }`)},
		"create same update replace same",
	},
	"framework_replace_at_a_null_that_comes_or_goes": {
		replacingAt(path.Root("rules").AtListIndex(0).AtName("v")),
		[]Step{Apply(``), Apply(`rules = [{}]`), Apply(`rules = [{ note = "a" }]`), Apply(`rules = []`), Apply(``)},
		"create same replace same update same replace same error",
	},
	"framework_replace_inside_a_dynamic_value": {
		replacingAt(path.Root("body").AtName("a")),
		[]Step{Apply(`body = { a = 1, b = 1 }`), Apply(`body = { a = 1, b = 2 }`), Apply(`body = { a = 2, b = 2 }`)},
		"create same update same replace same",
	},
	"framework_replace_at_a_write_only_object": {
		replacingAtWriteOnly(path.Root("login")), writeOnlyLoginSteps, "create same replace same",
	},
	"framework_replace_inside_a_write_only_object": {
		replacingAtWriteOnly(path.Root("login").AtName("password")), writeOnlyLoginSteps, "create same error",
	},
	"framework_ignoring_everything": {
		framework(attributes{
			"note": optionalString, "zone": computedString, "arn": schema.StringAttribute{Computed: true},
			"origin": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
				"port": optionalString, "mode": computedString, "arn": schema.StringAttribute{Computed: true},
			}},
		}),
		[]Step{Apply("note = \"a\"\norigin = { port = \"1\" }", `*`), Apply(`zone = "b"`, `*`)}, "create same same same",
	},
	"framework_import_with_a_default": {
		framework(attributes{"mode": schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString("fast"),
		}}),
		[]Step{Apply(``), Import("it", ``), Drift(`mode = null`), Import("it", ``)}, "create same same same update same",
	},
	"framework_upgrader_gets_the_old_state": retyped(),
	"framework_write_only_attribute": {
		framework(attributes{
			"pw_wo": schema.StringAttribute{Optional: true, WriteOnly: true}, "pw_version": schema.Int64Attribute{Optional: true},
		}),
		writeOnlySteps, writeOnlyActions,
	},
	"framework_timeouts_block": {
		frameworkTimeouts(), []Step{Apply(timeoutsBlock), Apply(timeoutsBlock + `note = "a"`), Destroy()},
		"create same update same delete",
	},
	"framework_timeouts_from_the_option": {
		frameworkTimeouts(), []Step{CustomTimeouts(time.Minute), Apply(``), Apply(`note = "a"`), Destroy()},
		"create same update same delete",
	},
	"framework_failed_create_is_replaced": {
		framework(attributes{"note": optionalString}), []Step{FailNext(), Apply(``), Apply(``)}, "error replace replace same",
	},
	"framework_dynamic_values": {
		framework(attributes{
			"value":  schema.DynamicAttribute{Optional: true},
			"holder": schema.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{"value": types.DynamicType}},
		}),
		[]Step{
			Apply(``), Apply(`value = "x"`), Apply(`value = 1`), Apply(`value = ["a", 1, { b = true }]`),
			Apply(`holder = { value = "x" }`), Apply(`holder = { value = 1 }`), Refresh(),
		},
		"create same update same update same update same update same update same same same",
	},
	"framework_map_keys_are_not_renamed": {
		framework(attributes{
			"body": schema.DynamicAttribute{Optional: true},
			"by_name": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
				Attributes: attributes{"max_size": schema.Int64Attribute{Optional: true}},
			}},
		}),
		[]Step{Apply(fmt.Sprintf(oddKeysEverywhere, 3)), Refresh(), Apply(fmt.Sprintf(oddKeysEverywhere, 4))},
		"create same same same update same",
	},
}
