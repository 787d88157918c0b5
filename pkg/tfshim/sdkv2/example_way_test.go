package sdkv2_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/pkg/convert"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// One value on its way from Pulumi to the SDK. docs/architecture.md explains each step.
func Example() {
	rule := &schema.Resource{Schema: map[string]*schema.Schema{
		"port":        {Type: schema.TypeInt, Required: true},
		"ip_protocol": {Type: schema.TypeString, Optional: true, Default: "tcp"},
	}}
	firewall := &schema.Resource{Schema: map[string]*schema.Schema{
		"rule":   {Type: schema.TypeSet, Optional: true, Elem: rule, Set: func(v any) int { return -v.(map[string]any)["port"].(int) }},
		"audit":  {Type: schema.TypeList, Optional: true, Elem: rule},
		"mirror": {Type: schema.TypeList, Optional: true, Elem: rule, ConfigMode: schema.SchemaConfigModeAttr},
	}}
	properties := resource.NewPropertyMapFromMap(map[string]any{"rules": []any{map[string]any{"port": 443}}})

	flat := must(sdkv2.NewResource(firewall, nil))
	inputs := must(flat.Inputs(properties))
	fmt.Println("inputs:    ", inputs)

	provider := sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_firewall": firewall}})
	root := must(provider.Schema(tfshim.Resources, "acme_firewall")).Root
	config := must(must(convert.New(root, nil)).ToTerraform(properties))
	fmt.Println("config:    ", asJSON(config))
	fmt.Println("normalised:", asJSON(normalize.Blocks(root, config)))

	flatmap := must(flat.Flatmap(flat.Reader(flat.Config(inputs))))
	for _, key := range slices.Sorted(maps.Keys(flatmap)) {
		fmt.Println("flatmap:   ", key, "=", flatmap[key])
	}
	// Output:
	// inputs:     map[rule:[map[port:443]]]
	// config:     {"audit":null,"id":null,"mirror":null,"rule":[{"ip_protocol":null,"port":443}]}
	// normalised: {"audit":[],"id":null,"mirror":null,"rule":[{"ip_protocol":null,"port":443}]}
	// flatmap:    audit.# = 0
	// flatmap:    rule.# = 1
	// flatmap:    rule.443.ip_protocol = tcp
	// flatmap:    rule.443.port = 443
}

func asJSON(v cty.Value) string { return string(must(ctyjson.Marshal(v, v.Type()))) }
