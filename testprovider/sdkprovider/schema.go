package sdkprovider

import (
	"fmt"
	"hash/crc32"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

type fields = map[string]*schema.Schema

func distributionFields() fields {
	text := &schema.Schema{Type: schema.TypeString}
	return fields{
		"name": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			Description: "The distribution's name. Changing it replaces the distribution.",
		},
		"comment": {Type: schema.TypeString, Optional: true, Description: "A note about the distribution."},
		"enabled": {Type: schema.TypeBool, Optional: true, Default: true, Description: "Whether requests are served."},
		"aliases": {Type: schema.TypeSet, Optional: true, Elem: text, Description: "Further host names to answer to."},
		"tags":    {Type: schema.TypeMap, Optional: true, Elem: text, Description: "Labels for the distribution."},
		"signing_key": {
			Type: schema.TypeString, Optional: true, Sensitive: true,
			Description: "The key that signs private URLs.",
		},
		"origin": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: origin(),
			Description: "The server that holds the content.",
		},
		"cache_rule": {
			Type: schema.TypeSet, Optional: true, Elem: cacheRule(), Set: hashCacheRule,
			Description: "How the responses for each `path_pattern` are cached.",
		},
		"error_response": {
			Type: schema.TypeList, Optional: true, ConfigMode: schema.SchemaConfigModeAttr, Elem: errorResponse(),
			Description: "Pages that replace the origin's errors.",
		},
		"domain_name": {Type: schema.TypeString, Computed: true, Description: "The host name that was assigned."},
	}
}

func origin() *schema.Resource {
	return &schema.Resource{Schema: fields{
		"host": {Type: schema.TypeString, Required: true, Description: "The server's host name."},
		"port": {
			Type: schema.TypeInt, Optional: true, Default: 443, ValidateFunc: validation.IsPortNumber,
			Description: "The server's port.",
		},
		"custom_header": {
			Type: schema.TypeList, Optional: true, Description: "Headers added to each request, in order.",
			Elem: &schema.Resource{Schema: fields{
				"name":  {Type: schema.TypeString, Required: true},
				"value": {Type: schema.TypeString, Required: true},
			}},
		},
	}}
}

func cacheRule() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	return &schema.Resource{Schema: fields{
		"path_pattern": {Type: schema.TypeString, Required: true, Description: "The paths that the rule covers."},
		"ttl": {
			Type: schema.TypeInt, Optional: true, Default: 3600, ValidateFunc: validation.IntAtLeast(0),
			Description: "How many seconds a response is kept.",
		},
		"compress":        {Type: schema.TypeBool, Optional: true, Description: "Whether responses are compressed."},
		"allowed_methods": {Type: schema.TypeSet, Optional: true, Elem: text, Description: "The HTTP methods served."},
		"forwarded_values": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Description: "What the origin sees of a request.",
			Elem: &schema.Resource{Schema: fields{
				"query_string": {Type: schema.TypeBool, Optional: true},
				"headers":      {Type: schema.TypeList, Optional: true, Elem: text},
			}},
		},
	}}
}

// hashCacheRule covers every field, since the SDK plans no change to a set whose hashes stay the same. Like many
// real hashes, it is negative about half of the time.
func hashCacheRule(element any) int {
	rule := withoutSets(element).(object)
	text := fmt.Sprintf("%q %d %t %q", rule["path_pattern"], rule["ttl"], rule["compress"], rule["allowed_methods"])
	for _, block := range rule["forwarded_values"].([]any) {
		// A block in which nothing is set is read as nil from config, and as zero values from state.
		forwarded, _ := block.(object)
		headers, _ := forwarded["headers"].([]any)
		text += fmt.Sprintf(" %t %q", forwarded["query_string"] == true, headers)
	}
	return int(int32(crc32.ChecksumIEEE([]byte(text))))
}

func errorResponse() *schema.Resource {
	return &schema.Resource{Schema: fields{
		"status": {Type: schema.TypeInt, Required: true, Description: "The origin's HTTP status."},
		"page":   {Type: schema.TypeString, Optional: true, Description: "The path of the page to serve."},
	}}
}
