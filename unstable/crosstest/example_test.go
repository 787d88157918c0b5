package crosstest_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/unstable/crosstest"
)

func TestExample(t *testing.T) {
	firewall := &schema.Resource{Schema: map[string]*schema.Schema{
		"name": {Type: schema.TypeString, Required: true, ForceNew: true},
		"rule": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"port": {Type: schema.TypeInt, Required: true},
		}}},
	}}
	crosstest.Replay(t, "testdata/example.txt", crosstest.SDKv2(firewall),
		crosstest.Apply(`name = "web"`),
		crosstest.Drift(`rule { port = 22 }`),
		crosstest.Refresh(),
		crosstest.Apply(`name = "web"
			rule { port = 443 }`),
		crosstest.Destroy())
}
