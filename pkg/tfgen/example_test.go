package tfgen_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// A page's HCL example becomes a program in each language. Pages usually come from the provider's own Go module.
func ExampleGenerateSchema() {
	const page = "Manages a disk.\n\n## Example Usage\n\n```hcl\n" +
		"resource \"acme_disk\" \"data\" {\n  size_gb = 2 * 50\n}\n```\n"
	upstream := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"acme_disk": {Schema: map[string]*schema.Schema{"size_gb": {Type: schema.TypeInt, Required: true}}},
	}}
	spec, err := tfgen.GenerateSchema(tfbridge.ProviderInfo{
		P: sdkv2.NewProvider(upstream), Name: "acme", Version: "0.1.0",
		Resources: map[string]*tfbridge.ResourceInfo{
			"acme_disk": {Tok: "acme:index/disk:Disk", Docs: &tfbridge.DocInfo{Markdown: []byte(page)}},
		},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	beforeGo, _, _ := strings.Cut(spec.Resources["acme:index/disk:Disk"].Description, "```go")
	fmt.Print(beforeGo)
	// Output:
	// Manages a disk.
	//
	// ## Example Usage
	//
	// <!--Start PulumiCodeChooser -->
	// ```typescript
	// import * as pulumi from "@pulumi/pulumi";
	// import * as acme from "@pulumi/acme";
	//
	// const data = new acme.Disk("data", {sizeGb: 100});
	// ```
	// ```python
	// import pulumi
	// import pulumi_acme as acme
	//
	// data = acme.Disk("data", size_gb=100)
	// ```
}
