package tfbridge

import "github.com/trestle-iac/trestle/pkg/tfbridge/info"

// The types of package info, under the names that providers use.
type (
	// ProviderInfo says how a Terraform provider becomes a Pulumi package.
	ProviderInfo = info.Provider
	// ResourceInfo overrides one resource.
	ResourceInfo = info.Resource
	// DataSourceInfo overrides one data source or ephemeral resource.
	DataSourceInfo = info.DataSource
	// FunctionInfo overrides one provider-defined function.
	FunctionInfo = info.Function
	// ActionInfo overrides one action.
	ActionInfo = info.Action
	// SchemaInfo overrides one field.
	SchemaInfo = info.Schema
	// DefaultInfo fills in an input that the user leaves out.
	DefaultInfo = info.Default
	// AliasInfo is a token that a resource has had before.
	AliasInfo = info.Alias
	// DocInfo says where Markdown docs are.
	DocInfo = info.Doc

	// AssetTranslation says how an asset or archive becomes a string.
	AssetTranslation = info.AssetTranslation
	// AssetTranslationKind says what the user gives, and what the provider gets.
	AssetTranslationKind = info.AssetTranslationKind
	// AutoNameOptions shapes a generated name.
	AutoNameOptions = info.AutoNameOptions
	// PulumiResource is the resource for which a default is computed.
	PulumiResource = info.PulumiResource
	// ComputeDefaultOptions is what a ComputeDefault function is given.
	ComputeDefaultOptions = info.ComputeDefaultOptions
	// ComputeDefaultAutonamingOptions is a stack's auto-naming setting for one resource.
	ComputeDefaultAutonamingOptions = info.ComputeDefaultAutonamingOptions
	// ComputeDefaultAutonamingOptionsMode says how binding a proposed name is.
	ComputeDefaultAutonamingOptionsMode = info.ComputeDefaultAutonamingOptionsMode

	// ComputeID derives a resource's Pulumi ID from its outputs.
	ComputeID = info.ComputeID
	// PreCheckCallback edits a resource's inputs.
	PreCheckCallback = info.PreCheckCallback
	// PreConfigureCallback inspects or edits a provider's configuration.
	PreConfigureCallback = info.PreConfigureCallback
	// PreStateUpgradeHook edits stored outputs and their schema version.
	PreStateUpgradeHook = info.PreStateUpgradeHook
	// PreStateUpgradeHookArgs is what a PreStateUpgradeHook is given.
	PreStateUpgradeHookArgs = info.PreStateUpgradeHookArgs
	// PropertyTransform edits a resource's outputs.
	PropertyTransform = info.PropertyTransform
	// Transformer edits one input value.
	Transformer = info.Transformer
)

// The orders of a package's replacements.
const (
	PulumiOrder    = info.PulumiOrder
	TerraformOrder = info.TerraformOrder
)

// The modes of a stack's auto-naming.
const (
	ComputeDefaultAutonamingModePropose = info.ComputeDefaultAutonamingModePropose
	ComputeDefaultAutonamingModeEnforce = info.ComputeDefaultAutonamingModeEnforce
	ComputeDefaultAutonamingModeDisable = info.ComputeDefaultAutonamingModeDisable
)

// The kinds of AssetTranslation.
const (
	FileAsset    = info.FileAsset
	BytesAsset   = info.BytesAsset
	FileArchive  = info.FileArchive
	BytesArchive = info.BytesArchive
)
