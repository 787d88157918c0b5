package sdkv2_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

var firewall = &schema.Resource{Schema: map[string]*schema.Schema{
	"rule": {
		Type: schema.TypeSet, Optional: true,
		Set: func(rule any) int { return -rule.(map[string]any)["port"].(int) },
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"port":        {Type: schema.TypeInt, Required: true},
			"ip_protocol": {Type: schema.TypeString, Optional: true, Default: "tcp"},
		}},
	},
}}

func rules(rules ...map[string]any) resource.PropertyMap {
	return resource.NewPropertyMapFromMap(map[string]any{"rules": rules})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleNewProvider() {
	p := sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_firewall": firewall}})
	fmt.Println(must(p.Names(tfshim.Resources)))
	// Output: [acme_firewall]
}

func ExampleResource_Flatmap() {
	r := must(sdkv2.NewResource(firewall, nil))
	inputs := must(r.Inputs(rules(map[string]any{"port": 443})))
	fmt.Println(inputs)
	fmt.Println(must(r.Flatmap(r.Reader(r.Config(inputs)))))
	// Output:
	// map[rule:[map[port:443]]]
	// map[rule.#:1 rule.443.ip_protocol:tcp rule.443.port:443]
}

func ExampleResource_Properties() {
	r := must(sdkv2.NewResource(firewall, nil))
	state := must(r.InstanceState("fw-1", rules(map[string]any{"port": 53, "ipProtocol": "udp"})))
	fmt.Println(state.Attributes)
	fmt.Println(must(r.Properties(state)).Mappable())
	// Output:
	// map[id:fw-1 rule.#:1 rule.53.ip_protocol:udp rule.53.port:53]
	// map[id:fw-1 rules:[map[ipProtocol:udp port:53]]]
}

func ExampleResource_Diff() {
	r := must(sdkv2.NewResource(firewall, nil))
	outputs, inputs := rules(map[string]any{"port": 80, "ipProtocol": "tcp"}), rules(map[string]any{"port": 443})
	diff := must(r.Diff(context.Background(), "fw-1", outputs, inputs, nil))
	for _, key := range slices.Sorted(maps.Keys(diff.Attributes)) {
		change := diff.Attributes[key]
		fmt.Printf("%s: %q -> %q, removed %t\n", key, change.Old, change.New, change.NewRemoved)
	}
	// Output:
	// rule.443.ip_protocol: "" -> "tcp", removed false
	// rule.443.port: "" -> "443", removed false
	// rule.80.ip_protocol: "tcp" -> "", removed true
	// rule.80.port: "80" -> "0", removed true
}
