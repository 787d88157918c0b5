// Package provider is the benchmark's Terraform provider. Its resources do no work, and it imports nothing of
// Trestle's, so that another bridge can link it. Names are the same in Terraform and in Pulumi.
package provider

import (
	"context"
	_ "embed"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The name and version of the Pulumi package.
const (
	Name    = "bench"
	Version = "0.1.0"
)

// Schema is the Pulumi schema of bench_set, the one resource that is used through the CLI.
//
//go:embed schema.json
var Schema []byte

// SDK returns the SDKv2 provider, with the resources bench_set and bench_firewall.
func SDK() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"bench_set": resourceOf(fields{
			"rules": blocks(schema.TypeSet, fields{"name": text(), "port": integer(), "hosts": texts()}),
		}),
		"bench_firewall": resourceOf(firewall()),
	}}
}

type fields = map[string]*schema.Schema

func resourceOf(members fields) *schema.Resource {
	keep := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Resource{
		Schema: members,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("id")
			return nil
		},
		ReadContext: keep, UpdateContext: keep, DeleteContext: keep,
	}
}

func text() *schema.Schema    { return &schema.Schema{Type: schema.TypeString, Required: true} }
func integer() *schema.Schema { return &schema.Schema{Type: schema.TypeInt, Required: true} }

func texts() *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
}

func blocks(kind schema.ValueType, members fields) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, Elem: &schema.Resource{Schema: members}}
}

func block(members fields) *schema.Schema {
	single := blocks(schema.TypeList, members)
	single.MaxItems = 1
	return single
}

// firewall is shaped like aws_wafv2_web_acl: a set of rules, each with a statement that nests three deep.
func firewall() fields {
	return fields{"rules": blocks(schema.TypeSet, fields{
		"name":       text(),
		"priority":   integer(),
		"action":     block(fields{"allow": block(fields{}), "block": block(fields{"status": integer()})}),
		"visibility": block(fields{"metric": text()}),
		"statement":  block(statement(3)),
	})}
}

func statement(depth int) fields {
	named := block(fields{"name": text()})
	match := block(fields{
		"pattern": text(),
		"field": block(fields{
			"header": named, "argument": named, "cookie": named,
			"body": block(fields{}), "method": block(fields{}), "path": block(fields{}), "query": block(fields{}),
		}),
		"transformations": blocks(schema.TypeSet, fields{"priority": integer(), "type": text()}),
	})
	members := fields{
		"literal": match, "regex": match, "size": match, "sqli": match, "xss": match,
		"geo": block(fields{"countries": texts()}), "label": named,
	}
	if depth > 0 {
		operator := block(fields{"statements": blocks(schema.TypeList, statement(depth-1))})
		members["and"], members["or"], members["not"] = operator, operator, operator
	}
	return members
}
