package server_test

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

type fields = map[string]*schema.Schema

func optional(kind schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true}
}

func text() *schema.Schema { return optional(schema.TypeString) }

func requiredText() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Required: true} }

func collection(kind, elem schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, Elem: &schema.Schema{Type: elem}}
}

func blocks(kind schema.ValueType, members fields) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, Elem: &schema.Resource{Schema: members}}
}

func oneBlock(members fields) *schema.Schema {
	return with(blocks(schema.TypeList, members), func(s *schema.Schema) { s.MaxItems = 1 })
}

func with(s *schema.Schema, edits ...func(*schema.Schema)) *schema.Schema {
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func computed(s *schema.Schema)  { s.Computed = true }
func forceNew(s *schema.Schema)  { s.ForceNew = true }
func sensitive(s *schema.Schema) { s.Sensitive = true }
func writeOnly(s *schema.Schema) { s.WriteOnly = true }
func readOnly(s *schema.Schema)  { s.Optional, s.Computed = false, true }

func defaultTo(v any) func(*schema.Schema) { return func(s *schema.Schema) { s.Default = v } }

func conflictsWith(path string) func(*schema.Schema) {
	return func(s *schema.Schema) { s.ConflictsWith = []string{path} }
}

func sdkThing() fields {
	return fields{
		"name":        with(text(), forceNew),
		"name_prefix": with(text(), forceNew),
		"note":        text(),
		"size":        optional(schema.TypeInt),
		"password":    with(text(), sensitive),
		"key_wo":      with(text(), writeOnly),
		"arn":         with(text(), readOnly),
		"tags":        collection(schema.TypeMap, schema.TypeString),
		"members":     collection(schema.TypeSet, schema.TypeString),
		"steps":       collection(schema.TypeList, schema.TypeString),
		"rule":        blocks(schema.TypeSet, fields{"name": requiredText(), "port": optional(schema.TypeInt)}),
		"route":       blocks(schema.TypeList, fields{"path": text(), "target": text()}),
		"login": oneBlock(fields{
			"user_name": text(), "zone": with(text(), forceNew), "token": with(text(), sensitive), "pin_wo": with(text(), writeOnly),
		}),
	}
}

func sdkConfig() fields {
	return fields{
		"region":       text(),
		"retries":      optional(schema.TypeInt),
		"ratio":        optional(schema.TypeFloat),
		"insecure":     optional(schema.TypeBool),
		"api_key":      with(text(), sensitive),
		"scopes":       collection(schema.TypeList, schema.TypeString),
		"default_tags": collection(schema.TypeMap, schema.TypeString),
		"batching":     oneBlock(fields{"enabled": optional(schema.TypeBool), "max_size": optional(schema.TypeInt)}),
	}
}

func (c *cloud) sdkJSON(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	data, err := ctyjson.Marshal(cty.UnknownAsNull(v), v.Type())
	require.NoError(c.t, err)
	return string(data)
}

// sdkOperation sets some attributes and calls the cloud.
func (c *cloud) sdkOperation(name string, found *string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		var err error
		if name == "create" || name == "lookup" {
			d.SetId("id-1")
		}
		for key, v := range c.attributes(*found) {
			if object, isObject := v.(map[string]any); isObject && key == "login" {
				v = []any{object}
			}
			if key == "id" {
				d.SetId(v.(string))
			} else {
				err = errors.Join(err, d.Set(key, v))
			}
		}
		if name == "read" && c.gone {
			d.SetId("")
		}
		return diag.FromErr(errors.Join(err, c.call(ctx, name, c.sdkJSON(d.GetRawConfig()), c.sdkJSON(d.GetRawState()))))
	}
}

func (c *cloud) sdkResource(members fields) *schema.Resource {
	nothing := "{}"
	return &schema.Resource{
		Schema:        members,
		CreateContext: c.sdkOperation("create", &c.assigned),
		UpdateContext: c.sdkOperation("update", &c.assigned),
		ReadContext:   c.sdkOperation("read", &c.remote),
		DeleteContext: c.sdkOperation("delete", &nothing),
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

// sdkProvider serves a resource, and a data source of the same name. Its configuration is left in c.config.
func (c *cloud) sdkProvider(thing *schema.Resource) *info.Provider {
	return bridged(sdkv2.NewProvider(&schema.Provider{
		Schema:       sdkConfig(),
		ResourcesMap: map[string]*schema.Resource{thingName: thing},
		DataSourcesMap: map[string]*schema.Resource{thingName: {
			Schema:      fields{"name": requiredText(), "arn": with(text(), readOnly), "password": with(text(), readOnly, sensitive)},
			ReadContext: c.sdkOperation("lookup", &c.remote),
		}},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			c.config = c.sdkJSON(d.GetRawConfig())
			return nil, nil
		},
	}))
}

// sdk is sdkProvider for a resource that needs only a schema.
func (c *cloud) sdk(members fields) *info.Provider { return c.sdkProvider(c.sdkResource(members)) }

// overProtocol serves an SDKv2 resource with only what the protocol tells of it.
func overProtocol(thing *schema.Resource) *info.Provider {
	served := &schema.Provider{ResourcesMap: map[string]*schema.Resource{thingName: thing}}
	return bridged(protocol.NewProvider5(served.GRPCProvider()))
}
