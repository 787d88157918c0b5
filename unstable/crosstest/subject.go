package crosstest

import (
	"github.com/hashicorp/terraform-plugin-framework/provider"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

// Subject is the resource under test, in one version of its provider. The functions below make one.
type Subject struct{ subject *harness.Subject }

// SDKv2 tests an SDKv2 resource. A cloud held in memory serves each operation that it lacks, so a schema is enough.
func SDKv2(resource *schema.Resource) Subject {
	if resource == nil {
		return Subject{}
	}
	return Subject{harness.SDKv2Resource(resource)}
}

// Framework tests a Plugin Framework schema, as a resource of the cloud held in memory.
func Framework(resource fwschema.Schema) Subject { return Subject{harness.FrameworkSchema(resource)} }

// SDKv2Provider tests one resource of a whole provider. config is the body of the provider's block, in HCL.
// newProvider is called for each command, and must return a new provider.
func SDKv2Provider(newProvider func() *schema.Provider, typeName, config string) Subject {
	if newProvider == nil {
		return Subject{}
	}
	return Subject{&harness.Subject{
		Type: typeName, Config: config, SDKv2: func(*memory.Cloud) *schema.Provider { return newProvider() },
	}}
}

// FrameworkProvider is SDKv2Provider for the Plugin Framework.
func FrameworkProvider(newProvider func() provider.Provider, typeName, config string) Subject {
	if newProvider == nil {
		return Subject{}
	}
	return Subject{&harness.Subject{
		Type: typeName, Config: config, Framework: func(*memory.Cloud) provider.Provider { return newProvider() },
	}}
}
