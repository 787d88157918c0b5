// Package info holds a provider author's overrides, as plain data. Package tfbridge has an alias for each type.
package info

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Provider says how a Terraform provider becomes a Pulumi package. Maps are keyed by Terraform name.
type Provider struct {
	// P is the Terraform provider, wrapped by one of the adapters under pkg/tfshim.
	P tfshim.Provider
	// Name is the Terraform provider's name, and by default the one that Main is given. GenerateSchema gives it to
	// the package too.
	Name string
	// ResourcePrefix is what the provider's type names start with, less the underscore. It defaults to Name.
	ResourcePrefix string
	// Address is the Terraform provider's source, such as registry.terraform.io/hashicorp/aws. A resource that takes
	// over the state of another type is told it. It defaults to that of HashiCorp's provider of the type's prefix.
	Address string
	// Version is the package's semantic version, unless Main is given another. ApplyAutoAliases reads its major part.
	Version string

	// Config overrides fields of the provider's configuration.
	Config map[string]*Schema
	// ExtraConfig holds the settings that only the Pulumi package has, by name.
	ExtraConfig map[string]*Config
	// Resources and DataSources give each member its token and overrides. A member with no token is left out.
	Resources   map[string]*Resource
	DataSources map[string]*DataSource
	// EphemeralResources become functions with secret results.
	EphemeralResources map[string]*DataSource
	// Functions holds the provider-defined functions.
	Functions map[string]*Function
	// Actions become resources that run when they are created or changed.
	Actions map[string]*Action
	// IgnoreMappings names what is left out on purpose: ComputeTokens gives it no token, and tfgen does not warn.
	IgnoreMappings []string
	// MetadataInfo holds the history that ApplyAutoAliases keeps.
	MetadataInfo *Metadata

	// PreConfigureCallback runs before the configuration is validated. It may edit vars.
	PreConfigureCallback PreConfigureCallback
	// PreConfigureCallbackWithLogger runs just after it.
	PreConfigureCallbackWithLogger PreConfigureCallbackWithLogger
	// TransformPlan may edit each planned state, after the provider's plan is checked.
	TransformPlan PlanTransform
	// ReplaceOrder says which half of a replacement comes first.
	ReplaceOrder ReplaceOrder
	// RefreshBeforeUpdate sets the option of that name on every resource.
	RefreshBeforeUpdate bool
	// PlainDataSourceResults returns the results of data sources without secret marks, for programs whose SDK
	// cannot take a secret from an invoke.
	PlainDataSourceResults bool
	// EnableZeroDefaultSchemaVersion reads SDKv2 state that records no schema version as version 0, not as current.
	EnableZeroDefaultSchemaVersion bool

	// Autonaming gives a default to each resource's top-level "name" input that has no entry in Fields.
	// SetAutonaming sets it.
	Autonaming *AutoNameOptions
	// DisableAutonaming stops new names from being generated, whether by Autonaming or by a field's AutoName. A
	// resource that already has one keeps it, which it would not if those were removed.
	DisableAutonaming bool

	// Package metadata, copied into the schema.
	DisplayName       string
	Description       string
	Keywords          []string
	License           string
	Homepage          string
	Repository        string
	Publisher         string
	LogoURL           string
	PluginDownloadURL string

	// UpstreamRepoPath is the folder of the Terraform provider's source, where its Markdown docs are read. Without it,
	// tfgen looks for the Go module that UpstreamModule names.
	UpstreamRepoPath string
	// GitHubHost and GitHubOrg say where the Terraform provider's repository is. They default to github.com and
	// terraform-providers.
	GitHubHost, GitHubOrg string
	// TFProviderModuleVersion is the major version that ends the path of the provider's Go module, such as "v3".
	TFProviderModuleVersion string
	// DocRules edits the provider's pages before they are read.
	DocRules *DocRule

	// ExtraTypes and ExtraResources are added to the schema, by token. The plugin does not serve such a resource, so
	// an overlay must implement it.
	ExtraTypes     map[string]schema.ComplexTypeSpec
	ExtraResources map[string]schema.ResourceSpec
	// SchemaPostProcessor may edit the schema. References are checked after it.
	SchemaPostProcessor func(*schema.PackageSpec)
	// ShareTypes lets identical shapes share one type in a resource or function that has over 200 nested types.
	ShareTypes bool

	// The settings of each language's SDK. Any may be nil.
	JavaScript *JavaScript
	Python     *Python
	Golang     *Golang
	CSharp     *CSharp
	Java       *Java

	// computed holds the tokens that ComputeTokens gave, as against the author's own.
	computed map[memberID]computedToken
}

// ReplaceOrder is the order of a package's replacements. The resource option deleteBeforeReplace wins over it.
type ReplaceOrder int

const (
	// PulumiOrder creates the successor first, unless the two objects are known to be one, or to collide.
	PulumiOrder ReplaceOrder = iota
	// TerraformOrder deletes the old object first.
	TerraformOrder
)

// PreConfigureCallback inspects or edits a provider's configuration. An error fails it.
type PreConfigureCallback func(vars resource.PropertyMap, config tfshim.ResourceConfig) error

// GetResourcePrefix returns ResourcePrefix, or Name if that is empty.
func (p *Provider) GetResourcePrefix() string {
	if p.ResourcePrefix != "" {
		return p.ResourcePrefix
	}
	return p.Name
}

// SetAutonaming gives a generated default to each resource's top-level "name" input that has no entry in Fields.
func (p *Provider) SetAutonaming(maxLength int, separator string) {
	p.Autonaming = &AutoNameOptions{Maxlen: maxLength, Separator: separator, Randlen: defaultRandomLength}
}
