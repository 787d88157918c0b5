package info

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// Resource overrides one resource. Its callbacks see properties by Pulumi name, without secret marks.
type Resource struct {
	// Tok is the resource's token, such as acme:storage/bucket:Bucket.
	Tok tokens.Type
	// Fields overrides top-level fields, by Terraform name.
	Fields map[string]*Schema
	// Aliases are the tokens that the resource has had before.
	Aliases []Alias
	// Docs is needed only for a page that is not found by the resource's name.
	Docs *Doc
	// DeprecationMessage deprecates the resource, in place of any message of the provider's.
	DeprecationMessage string
	// CSharpName renames the resource's class in C#.
	CSharpName string

	// ComputeID gives the Pulumi ID of a new or imported resource.
	ComputeID ComputeID
	// DeleteBeforeReplace makes every replacement delete the old object first.
	DeleteBeforeReplace bool
	// UniqueNameFields lists the top-level fields, by Terraform or Pulumi name, that together make the object's name
	// unique. A replacement deletes first if the user has given one of them and none changes.
	UniqueNameFields []string
	// RefreshBeforeUpdate reads the object before a change to it is planned, as Terraform does by default.
	RefreshBeforeUpdate bool

	// PreCheckCallback may edit the inputs before defaults are added and they are validated.
	PreCheckCallback PreCheckCallback
	// TransformFromState may edit stored outputs before they are read.
	TransformFromState PropertyTransform
	// PreStateUpgradeHook may edit stored outputs and their schema version, after TransformFromState.
	PreStateUpgradeHook PreStateUpgradeHook
	// TransformOutputs may edit outputs before they are stored. The provider still gets back what it returned.
	TransformOutputs PropertyTransform
}

// DataSource overrides one data source or ephemeral resource. Its fields mean what those of Resource do.
type DataSource struct {
	Tok                tokens.ModuleMember
	Fields             map[string]*Schema
	Docs               *Doc
	DeprecationMessage string
}

// Function overrides one provider-defined function.
type Function struct {
	// Tok is the function's token, such as acme:index/parseArn:parseArn.
	Tok tokens.ModuleMember
}

// Alias is a token that a resource has had before.
type Alias struct {
	// Type is the former token. It must be set.
	Type *string
}

// ComputeID derives a resource's Pulumi ID from its outputs.
type ComputeID func(ctx context.Context, state resource.PropertyMap) (resource.ID, error)

// PreCheckCallback edits a resource's inputs. Its last argument is the provider's configuration.
type PreCheckCallback func(ctx context.Context, inputs, providerConfig resource.PropertyMap) (resource.PropertyMap, error)

// PropertyTransform edits a resource's outputs.
type PropertyTransform func(context.Context, resource.PropertyMap) (resource.PropertyMap, error)

// PreStateUpgradeHook returns the schema version and outputs to use in place of the stored ones.
type PreStateUpgradeHook func(PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error)

// PreStateUpgradeHookArgs is what a PreStateUpgradeHook is given.
type PreStateUpgradeHookArgs struct {
	// PriorState holds the stored outputs, which were written under PriorStateSchemaVersion.
	PriorState              resource.PropertyMap
	PriorStateSchemaVersion int64
	// ResourceSchemaVersion is the version of the running provider's schema.
	ResourceSchemaVersion int64
}
