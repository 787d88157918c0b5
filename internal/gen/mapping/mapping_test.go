package mapping

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

func TestMarshal(t *testing.T) {
	type schemas = map[string]*schema.Schema
	provider := &info.Provider{
		Name: "x", Version: "1.2.3",
		P: sdkv2.NewProvider(&schema.Provider{
			Schema: schemas{"token": {Type: schema.TypeString, Optional: true, Sensitive: true}, "pulumi": {Type: schema.TypeBool, Optional: true}},
			ResourcesMap: map[string]*schema.Resource{
				"x_unmapped": {},
				"x_thing": {Schema: schemas{
					"name": {Type: schema.TypeString, Required: true},
					"urn":  {Type: schema.TypeString, Computed: true},
					"tags": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeBool}},
					"rule": {Type: schema.TypeSet, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: schemas{
						"port": {Type: schema.TypeInt, Required: true, ForceNew: true},
					}}},
				}},
			},
			DataSourcesMap: map[string]*schema.Resource{"x_thing": {}},
		}),
		Resources: map[string]*info.Resource{"x_thing": {Tok: "x:index/thing:Thing", Fields: map[string]*info.Schema{
			"rule": {MaxItemsOne: new(false), Elem: &info.Schema{Fields: map[string]*info.Schema{"port": {Name: "number"}}}},
		}}},
		DataSources: map[string]*info.DataSource{"x_thing": {Tok: "x:index/getThing:getThing"}},
	}
	provider.SetAutonaming(10, "-")
	data, err := Marshal("x", provider)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"name": "x", "version": "1.2.3", "config": {"pulumi": {"name": "pulumiInfo"}},
		"provider": {
			"schema": {"token": {"type": 4, "optional": true, "sensitive": true}, "pulumi": {"type": 1, "optional": true}},
			"resources": {"x_thing": {
				"id": {"type": 4, "computed": true},
				"name": {"type": 4, "required": true},
				"urn": {"type": 4, "computed": true},
				"tags": {"type": 6, "optional": true, "element": {"schema": {"type": 1}}},
				"rule": {"type": 7, "optional": true, "maxItems": 1,
					"element": {"resource": {"port": {"type": 2, "required": true, "forceNew": true}}}}
			}},
			"dataSources": {"x_thing": {"id": {"type": 4, "computed": true}}}
		},
		"resources": {"x_thing": {"tok": "x:index/thing:Thing", "fields": {
			"name": {"default": {"autonamed": true, "isFunc": true}},
			"urn": {"name": "xUrn"},
			"rule": {"name": "rules", "maxItemsOne": false, "element": {"fields": {"port": {"name": "number"}}}}
		}}},
		"dataSources": {"x_thing": {"tok": "x:index/getThing:getThing", "fields": {}}}
	}`, string(data))
}

func TestEveryListIsNamed(t *testing.T) {
	list := &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	fields := map[string]*schema.Schema{
		"group": list, "groups": list, "allowed_zone": list, "plain_name": {Type: schema.TypeString, Optional: true},
	}
	data, err := Marshal("x", &info.Provider{
		Name: "x", Resources: map[string]*info.Resource{"x_thing": {Tok: "x:index/thing:Thing"}},
		P: sdkv2.NewProvider(&schema.Provider{Schema: fields, ResourcesMap: map[string]*schema.Resource{"x_thing": {Schema: fields}}}),
	})
	require.NoError(t, err)
	var doc document
	require.NoError(t, json.Unmarshal(data, &doc))
	want := overrides{"group": {Name: "group"}, "groups": {Name: "groups"}, "allowed_zone": {Name: "allowedZones"}}
	assert.Equal(t, want, doc.Resources["x_thing"].Fields)
	assert.Equal(t, want, doc.Config)
}
