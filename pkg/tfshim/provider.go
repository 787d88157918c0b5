package tfshim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// Category is one of a provider's namespaces.
type Category uint8

// The namespaces of a provider. A list resource has the name of the resource that it lists.
const (
	Resources Category = iota
	DataSources
	EphemeralResources
	ListResources
	Functions
	// Actions is asked only of an ActionRunner.
	Actions
)

// String returns what messages call a member of the category, such as "data source".
func (c Category) String() string {
	return map[Category]string{
		Resources:          "resource",
		DataSources:        "data source",
		EphemeralResources: "ephemeral resource",
		ListResources:      "list resource",
		Functions:          "function",
		Actions:            "action",
	}[c]
}

// Schema describes a resource, a data source, an ephemeral or list resource, an action, or a provider's configuration.
type Schema struct {
	// Root is an Object of Form Block.
	Root *Field
	// Version is that of a resource's state. Older state is upgraded by the provider.
	Version int64

	// Identity is the Object that identifies a resource, or nil. It has a version of its own.
	Identity        *Field
	IdentityVersion int64

	// PlansDestroy says that the provider expects a plan before a delete.
	PlansDestroy bool

	// LinkedSDK marks a schema read from a linked SDKv2 provider. These are stored, and named, by rules of their own.
	LinkedSDK bool
	// Flatmap writes a value of Root in the SDK's flat form. It may be nil, and is unless LinkedSDK is set.
	// Sets in the value may be given as lists.
	Flatmap func(cty.Value) (map[string]string, error)
}

// Function describes a provider-defined function.
type Function struct {
	// Parameters describes the fixed arguments, in order.
	Parameters []Parameter
	// Variadic describes each further argument, or is nil.
	Variadic *Parameter
	// Result describes the one value that the function returns.
	Result *Field

	// Description and Deprecation are as in a Field.
	Description string
	Deprecation string
}

// Parameter is an argument of a Function. Its Field is Optional when the argument may be null, else Required.
type Parameter struct {
	Name  string
	Field *Field
}

// Provider is a Terraform provider. It is safe for concurrent use, and builds only the schemas it is asked for.
type Provider interface {
	Server

	// Names lists a category in sorted order, without building schemas where the provider allows.
	Names(Category) ([]string, error)
	// Schema describes a member of any category but Functions. It is an error if there is none of that name.
	Schema(category Category, name string) (*Schema, error)
	// ConfigSchema describes the provider's own configuration.
	ConfigSchema() (*Schema, error)
	// Function describes a provider-defined function. It is an error if there is none of that name.
	Function(name string) (*Function, error)
}

// Server is the part of plugin protocol 6 that Trestle calls. Values travel as MessagePack.
type Server interface {
	ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error)
	ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error)
	StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error)

	ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error)
	UpgradeResourceState(context.Context, *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error)
	UpgradeResourceIdentity(context.Context, *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error)
	ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error)
	PlanResourceChange(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error)
	ApplyResourceChange(context.Context, *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error)
	ImportResourceState(context.Context, *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error)

	tfprotov6.DataSourceServer
	tfprotov6.EphemeralResourceServer
	tfprotov6.ListResourceServer
	CallFunction(context.Context, *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error)
}

// SelfValidator is a Provider that can check its own schemas. The check walks all of them, so only tfgen runs it.
type SelfValidator interface {
	// InternalValidate returns the faults that the provider's author must fix, or nil.
	InternalValidate() error
}

// ResourceConfig is a provider's configuration as a PreConfigureCallback sees it.
type ResourceConfig interface {
	// IsSet reports whether the top-level field of that Terraform name has a value.
	IsSet(name string) bool
}
