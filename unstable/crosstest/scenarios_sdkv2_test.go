package crosstest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

type fields = map[string]*schema.Schema

func sdk(f fields) Subject { return SDKv2(&schema.Resource{Schema: f}) }

func optional(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }
func required(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Required: true} }
func text() *schema.Schema                       { return optional(schema.TypeString) }

func collection(t, elem schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: &schema.Schema{Type: elem}}
}

func listBlock(f fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: f}}
}

func setBlock(f fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: f}}
}

func one(s *schema.Schema) *schema.Schema {
	s.MaxItems = 1
	return s
}

func attributeMode(s *schema.Schema) *schema.Schema {
	s.ConfigMode = schema.SchemaConfigModeAttr
	return s
}

func computed(s *schema.Schema) *schema.Schema {
	s.Computed = true
	return s
}

func forceNew(s *schema.Schema) *schema.Schema {
	s.ForceNew = true
	return s
}

func withDefault(s *schema.Schema, value any) *schema.Schema {
	s.Default = value
	return s
}

func port() fields { return fields{"port": text()} }

// absent leaves a block out at creation, in an update, and after it has been present.
func absent(block *schema.Schema) scenario {
	return scenario{sdk(fields{"note": text(), "rule": block}), []Step{
		Apply(``), Apply(`note = "a"`), Apply(`rule { port = "80" }`), Apply(``), Refresh(), Destroy(),
	}, "create same update same update same update same same same delete"}
}

const unknownRules = `
	dynamic "rule" {
		for_each = local.unknown
		content {}
	}`

func unknownBlock(block *schema.Schema, want string) scenario {
	return scenario{sdk(fields{"rule": block}), []Step{
		Preview(unknownRules), Apply(``), Preview(unknownRules),
		Apply(`rule { port = "1" }`), Preview(unknownRules), Preview(`rule { port = local.unknown }`),
	}, want}
}

// refreshesClean has a Read that always sets an empty collection.
func refreshesClean(t schema.ValueType, empty string) scenario {
	return scenario{sdk(fields{"labels": collection(t, schema.TypeString)}), []Step{
		Apply(``), Refresh(), Apply(`labels = ` + empty), Destroy(), Apply(`labels = ` + empty), Refresh(), Apply(``),
	}, "create same same same same same delete create same same same same same"}
}

func settings(pairs string) string {
	var config strings.Builder
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&config, "setting {\nname = %q\nvalue = %q\n}\n", name, value)
	}
	return config.String()
}

func editsSet(hash schema.SchemaSetFunc) scenario {
	block := setBlock(fields{
		"name": required(schema.TypeString), "value": required(schema.TypeString),
		"arn": {Type: schema.TypeString, Computed: true},
	})
	block.Set = hash
	return scenario{sdk(fields{"setting": block}), []Step{
		Apply(settings("z=1 a=2 m=3 c=4 y=5 b=6")), Apply(settings("z=1 a=2 m=9 c=4 y=5 b=6")),
		Apply(settings("0=0 z=1 a=2 m=9 c=4 y=5 b=6")), Apply(settings("b=6 y=5 c=4 m=9 a=2 z=1 0=0")),
		Apply(settings("b=6 b=6 y=5 c=4 m=9 a=2 z=1 0=0")), Refresh(),
	}, "create same update same update same same same same same same same"}
}

func negativeHash(element any) int {
	members := element.(map[string]any)
	return -int(crc32.ChecksumIEEE(fmt.Append(nil, members["name"], members["value"])) >> 1)
}

func transforms(rule string, priorities ...int) string {
	config := fmt.Sprintf("rule {\nname = %q\nmatch {\n", rule)
	for _, priority := range priorities {
		config += fmt.Sprintf("transform { priority = %d }\n", priority)
	}
	return config + "}\n}\n"
}

func flipsMaxItems(before, after *schema.Schema, config string) scenario {
	older, newer := sdk(fields{"zone": before}), sdk(fields{"zone": after})
	return scenario{older, []Step{
		Apply(config), Upgrade(newer), Apply(config), Refresh(), Upgrade(older), Refresh(), Upgrade(newer), Destroy(),
	}, "create same same same same same same delete"}
}

// versioned is a resource at a schema version, each of whose upgraders edits the state.
func versioned(version int, f fields, edit func(state map[string]any)) Subject {
	r := &schema.Resource{Schema: f, SchemaVersion: version, UseJSONNumber: true, ReadContext: gen.ReadNothing}
	for from := range version {
		r.StateUpgraders = append(r.StateUpgraders, schema.StateUpgrader{
			Version: from, Type: r.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				edit(state)
				return state, nil
			},
		})
	}
	return SDKv2(r)
}

func exclaim(state map[string]any) { state["f"] = fmt.Sprint(state["f"], "!") }

func numbered() fields {
	return fields{"numeric_id": {Type: schema.TypeInt, Computed: true}, "size": optional(schema.TypeInt), "note": text()}
}

func timed() Subject {
	limit := 120 * time.Minute
	return SDKv2(&schema.Resource{
		Schema:   fields{"name": forceNew(text()), "note": text()},
		Timeouts: &schema.ResourceTimeout{Create: &limit, Read: &limit, Update: &limit, Delete: &limit},
	})
}

func timedSteps(timeouts string) []Step {
	return []Step{Apply(timeouts), Apply(timeouts + `note = "a"`), Refresh(), Apply(timeouts + `name = "b"`), Destroy()}
}

const timedActions = "create same update same same same replace same delete"

func configured(config fields, body string) Subject {
	return SDKv2Provider(func() *schema.Provider {
		thing := new(memory.Cloud).SDKv2(&schema.Resource{Schema: port()})
		return &schema.Provider{Schema: config, ResourcesMap: map[string]*schema.Resource{memory.TypeName: thing}}
	}, memory.TypeName, body)
}

const oddKeys = `{ Name = "1", service_name = "2", camelKey = "3", "a.b/c" = %q }`

// unreadMap has a computed map that is never set, which the SDK plans as unknown every time.
func unreadMap() Subject {
	tags := computed(collection(schema.TypeMap, schema.TypeString))
	return SDKv2(&schema.Resource{Schema: fields{"tags": tags}, ReadContext: gen.ReadNothing})
}

var sdkScenarios = map[string]scenario{
	"absent_list_block":          absent(listBlock(port())),
	"absent_set_block":           absent(setBlock(port())),
	"absent_max_items_one_block": absent(one(listBlock(port()))),
	"replace_at_a_set_that_is_planned_as_null": {
		sdk(fields{"outer": listBlock(fields{"inner": {
			Type: schema.TypeSet, Optional: true, ForceNew: true, ConfigMode: schema.SchemaConfigModeAttr, Elem: &schema.Resource{},
		}})}),
		[]Step{Apply(``), Apply("outer {\ninner {}\n}")}, "create same replace same",
	},
	"blocks_absent_inside_a_block": {
		sdk(fields{"outer": setBlock(fields{"list": listBlock(fields{"deep": setBlock(port())}), "set": setBlock(port())})}),
		[]Step{Apply(`outer {}`), Apply("outer {\nlist {}\n}"), Refresh(), Apply(``)},
		"create same update same same update update same", // The SDK reads a block with nothing in it as no block.
	},
	"attribute_mode_collections": {
		sdk(fields{"list": attributeMode(listBlock(port())), "set": attributeMode(setBlock(port()))}),
		[]Step{Apply(``), Apply("list = []\nset = []"), Apply("list = [{ port = null }]\nset { port = \"1\" }"), Apply(``)},
		"create same same same update same update same",
	},
	"attribute_mode_max_items_one_can_be_empty": {
		sdk(fields{"rule": one(attributeMode(&schema.Schema{
			Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Resource{Schema: port()},
		}))}),
		[]Step{Apply(`rule { port = "1" }`), Apply(``), Preview(`rule = []`)},
		"create same same same update",
	},
	"unknown_list_block":          unknownBlock(listBlock(port()), "create create same update update same update update"),
	"unknown_set_block":           unknownBlock(setBlock(port()), "create create same update update same update update"),
	"unknown_max_items_one_block": unknownBlock(one(listBlock(port())), "create create same update update same update update"),
	"unknown_block_with_force_new_child": unknownBlock(listBlock(fields{"port": forceNew(text())}),
		"create create same update replace same update replace"),
	"unknown_set_element": {
		sdk(fields{"ids": collection(schema.TypeSet, schema.TypeString), "ports": collection(schema.TypeSet, schema.TypeInt)}),
		[]Step{
			Apply(``), Preview(`ids = [local.unknown]`), Preview(`ports = [local.unknown]`),
			Apply(`ids = ["b", "c"]`), Preview(`ids = [local.unknown, "b", "c"]`),
		},
		"create same update update update same update",
	},
	"null_blocks_in_upgraded_state": {
		versioned(0, fields{"f": text(), "outer": listBlock(port())}, nil),
		[]Step{
			Apply(`outer { port = "1" }`),
			Upgrade(versioned(1,
				fields{"f": text(), "list": listBlock(port()), "outer": listBlock(fields{"port": text(), "set": setBlock(port())})},
				func(state map[string]any) { state["list"] = nil })),
			Apply(`outer { port = "1" }`), Apply(`f = "a"`),
		},
		"create same same same update same",
	},
	"empty_map_refreshes_clean":  refreshesClean(schema.TypeMap, "{}"),
	"empty_list_refreshes_clean": refreshesClean(schema.TypeList, "[]"),
	"empty_set_refreshes_clean":  refreshesClean(schema.TypeSet, "[]"),
	"timeouts_from_the_schema":   {timed(), timedSteps(""), timedActions},
	"timeouts_block":             {timed(), timedSteps("timeouts {\ncreate = \"1m\"\ndelete = \"3m\"\n}\n"), timedActions},
	"timeouts_from_the_option":   {timed(), append([]Step{CustomTimeouts(time.Minute)}, timedSteps("")...), timedActions},
	"deeply_nested_set_settles": {
		sdk(fields{"rule": setBlock(fields{
			"name":      required(schema.TypeString),
			"action":    one(listBlock(fields{"allow": one(listBlock(port())), "block": one(listBlock(port()))})),
			"statement": one(listBlock(fields{"geo": one(listBlock(fields{"codes": collection(schema.TypeList, schema.TypeString)}))})),
		})}),
		[]Step{Apply("rule {\nname = \"r\"\naction {\nblock {}\n}\nstatement {\ngeo { codes = [\"US\"] }\n}\n}"), Refresh()},
		"create same same same",
	},
	"set_edits_with_the_default_hash": editsSet(nil),
	"set_edits_with_a_negative_hash":  editsSet(negativeHash),
	"sets_inside_sets": {
		sdk(fields{"rule": setBlock(fields{
			"name":  required(schema.TypeString),
			"match": one(listBlock(fields{"transform": setBlock(fields{"priority": optional(schema.TypeInt), "type": text()})})),
		})}),
		[]Step{
			Apply(transforms("a", 1, 2) + transforms("b", 3, 4)), Import("id-1", transforms("b", 4, 3)+transforms("a", 2, 1)),
			Apply(transforms("b", 4, 5) + transforms("a", 2, 1)),
		},
		"create same same same update same",
	},
	"max_items_flips_on_a_list": flipsMaxItems(one(collection(schema.TypeList, schema.TypeString)),
		collection(schema.TypeList, schema.TypeString), `zone = ["a"]`),
	"max_items_flips_on_a_block": flipsMaxItems(setBlock(port()), one(setBlock(port())), `zone { port = "1" }`),
	"large_integers_stay_exact": {
		versioned(0, numbered(), nil),
		[]Step{
			Apply(`size = 9007199254740995`), Apply("size = 9007199254740995\nnote = \"a\""),
			Upgrade(versioned(1, numbered(), func(map[string]any) {})), Apply(`note = "b"`), Destroy(),
		},
		"create same update same update same delete",
	},
	"float_in_provider_config": {
		configured(fields{"f": required(schema.TypeFloat)}, `f = 123.456`), []Step{Apply(``)}, "create same",
	},
	"required_provider_config_with_an_empty_default": {
		configured(fields{"region": {
			Type: schema.TypeString, Required: true, DefaultFunc: func() (any, error) { return "", nil },
		}}, ``),
		[]Step{Apply(``)}, "create same",
	},
	"import_of_a_default_that_read_never_sets": {
		SDKv2(&schema.Resource{
			Schema: fields{"force_delete": withDefault(optional(schema.TypeBool), false)}, ReadContext: gen.ReadNothing,
		}),
		[]Step{
			Apply(``), Import("id-1", ``),
			Upgrade(SDKv2(&schema.Resource{
				Schema: fields{"force_delete": withDefault(optional(schema.TypeBool), true)}, ReadContext: gen.ReadNothing,
			})),
			Import("id-1", ``),
		},
		"create same same same update same",
	},
	"upgrader_from_version_zero_runs": {
		versioned(0, fields{"f": text()}, nil),
		[]Step{
			Apply(`f = "a"`), Upgrade(versioned(1, fields{"f": text()}, exclaim)), Apply(`f = "a!"`), Apply(`f = "b"`),
			Upgrade(versioned(3, fields{"f": text()}, exclaim)), Preview(`f = "b!!"`),
		},
		"create same same same update same same",
	},
	"state_from_a_newer_version_is_refused": {
		versioned(2, fields{"f": text()}, exclaim),
		[]Step{Apply(``), Upgrade(versioned(1, fields{"f": text()}, exclaim)), Apply(``), Refresh(), Destroy()},
		"create same error error error",
	},
	"defaults_stay_out_of_config": {
		sdk(fields{
			"a": {Type: schema.TypeString, Optional: true, Default: "x", RequiredWith: []string{"b"}}, "b": text(),
			"c":    {Type: schema.TypeString, Optional: true, Default: "x", ConflictsWith: []string{"e"}},
			"d":    {Type: schema.TypeString, Optional: true, Default: "x", ExactlyOneOf: []string{"d", "e"}},
			"e":    {Type: schema.TypeString, Optional: true, ExactlyOneOf: []string{"d", "e"}},
			"flag": withDefault(optional(schema.TypeBool), false),
		}),
		[]Step{Apply(`e = "set"`), Refresh(), Apply("e = \"set\"\na = \"y\"")}, "create same same same error",
	},
	"changed_default_is_applied": {
		sdk(fields{"s": withDefault(text(), "one")}),
		[]Step{Apply(``), Refresh(), Upgrade(sdk(fields{"s": withDefault(text(), "two")})), Apply(``)},
		"create same same same update same",
	},
	"write_only_attribute": {
		sdk(fields{"pw_wo": {Type: schema.TypeString, Optional: true, WriteOnly: true}, "pw_version": optional(schema.TypeInt)}),
		writeOnlySteps, writeOnlyActions,
	},
	"failed_create_is_replaced": {
		sdk(port()), []Step{FailNext(), Apply(``), Refresh(), Apply(``)}, "error replace same replace replace same",
	},
	"failed_create_can_be_destroyed": {sdk(port()), []Step{FailNext(), Apply(``), Destroy()}, "error replace delete"},
	"failed_update_is_retried": {
		SDKv2(&schema.Resource{
			Schema: fields{"a": text(), "b": text()}, ReadContext: gen.ReadNothing,
			UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				if oldB, _ := d.GetChange("b"); d.HasChange("a") {
					return diag.FromErr(errors.Join(d.Set("b", oldB), errors.New("a was changed, but not b")))
				}
				return nil
			},
		}),
		[]Step{Apply("a = \"1\"\nb = \"1\""), Apply("a = \"2\"\nb = \"2\""), Apply("a = \"2\"\nb = \"2\"")},
		"create same error update update same",
	},
	"failed_delete_keeps_the_resource": {
		sdk(port()), []Step{Apply(``), FailNext(), Destroy(), Preview(``), Destroy()}, "create same error same delete",
	},
	"vanished_object_is_created_again": {
		sdk(port()), []Step{Apply(``), Vanish(), Refresh(), Apply(``)}, "create same delete create create same",
	},
	"map_keys_are_not_renamed": {
		sdk(fields{"tags": collection(schema.TypeMap, schema.TypeString)}),
		[]Step{Apply(fmt.Sprintf("tags = "+oddKeys, "4")), Refresh(), Apply(fmt.Sprintf("tags = "+oddKeys, "5"))},
		"create same same same update same",
	},
	// Pulumi has one path for a flattened list and its element. What OpenTofu does from there on is not compared.
	"ignoring_a_flattened_element_ends_the_case": {
		sdk(fields{"rule": one(listBlock(port()))}), []Step{Apply(``), EndIfRewritten(Apply(`rule { port = "1" }`, `rule[0]`)), Destroy()},
		"create same rewritten",
	},
	"an_unknown_map_is_not_ignored": {
		unreadMap(), []Step{Apply(``, `tags`), Apply(``, `*`)}, "create update same same",
	},
	"ignoring_everything_with_a_declared_id": {
		sdk(fields{"id": {Type: schema.TypeString, Computed: true}, "note": text()}), []Step{Apply(``, `*`)}, "create same",
	},
	"ignoring_everything": {
		sdk(fields{"note": text(), "zone": computed(text()), "arn": {Type: schema.TypeString, Computed: true}, "rule": listBlock(fields{
			"port": text(), "mode": computed(text()), "arn": {Type: schema.TypeString, Computed: true},
		})}),
		[]Step{Apply("note = \"a\"\nrule { port = \"1\" }", `*`), Apply(`zone = "b"`, `*`)}, "create same same same",
	},
	"ignored_changes_keep_the_drifted_value": {
		sdk(fields{"tags": collection(schema.TypeMap, schema.TypeString), "rule": one(listBlock(port())), "note": text()}),
		[]Step{
			Apply("tags = { a = \"1\" }\nrule { port = \"1\" }"),
			Drift("tags = { a = \"1\", owner = \"ops\" }\nrule { port = \"2\" }"), Refresh(),
			Apply("tags = { a = \"2\" }\nrule { port = \"3\" }", `tags["owner"]`, `rule[0].port`),
		},
		"create same same update update same",
	},
}

var writeOnlySteps = []Step{
	Apply("pw_wo = \"a\"\npw_version = 1"), Apply("pw_wo = \"b\"\npw_version = 1"), Refresh(),
	Apply("pw_wo = \"b\"\npw_version = 2"),
}

const writeOnlyActions = "create same same same same same update same"
