package info

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// Schema overrides one field. An override that cannot work where it is set fails at generation.
type Schema struct {
	// Name replaces the field's Pulumi name.
	Name string
	// CSharpName replaces the field's name in C#.
	CSharpName string

	// Type replaces the field's Pulumi type with a primitive's name or a token. "string" on a number keeps every
	// digit; "boolean", "integer" and "number" on a string parse it.
	Type tokens.Type
	// AltTypes are further types that the input accepts.
	AltTypes []tokens.Type
	// TypeName replaces the name of the field's object type. The types nested in it build on the new name.
	TypeName *string
	// NestedType replaces the name of the field's object type, and wins over TypeName.
	NestedType tokens.Type

	// MaxItemsOne says whether a list or set appears as its one element. By default it does if MaxItems is 1.
	MaxItemsOne *bool
	// Elem overrides the elements of a collection. The fields of a block go under Elem.Fields.
	Elem *Schema
	// Fields overrides the members of an object, by Terraform name.
	Fields map[string]*Schema

	// Default fills in an input that the user leaves out.
	Default *Default
	// Transform edits an input on its way to the provider. It is not called for null or unknown values.
	Transform Transformer
	// Asset lets a string be given as an asset or archive. It decides the type, so it excludes Type and AltTypes.
	Asset *AssetTranslation
	// Secret says whether the value is secret. By default it is if the field is sensitive. A write-only one always is.
	Secret *bool

	// Omit leaves the field out of the package. The provider still gets its stored value back.
	Omit bool
	// MarkAsOptional says whether the field is optional in the Pulumi schema.
	MarkAsOptional *bool
	// MarkAsComputedOnly makes the field an output alone in the Pulumi schema, and keeps it out of imported code. A
	// callback or a Default may still set it.
	MarkAsComputedOnly *bool
	// ForceNew, if true, replaces the resource when the field changes, where the provider would update it.
	ForceNew *bool
	// DeprecationMessage deprecates the field, in place of any message of the provider's.
	DeprecationMessage string
	// ForcesProviderReplace, on a top-level field of the provider's configuration, replaces all its resources when
	// the field changes.
	ForcesProviderReplace *bool
}

// Transformer edits one input value.
type Transformer func(resource.PropertyValue) (resource.PropertyValue, error)

// AssetTranslation says how an asset or archive becomes the string that the provider takes.
type AssetTranslation struct {
	Kind AssetTranslationKind
	// Format is the format of an archive. It defaults to zip.
	Format archive.Format
}

// AssetTranslationKind says what the user gives, and what the provider gets.
type AssetTranslationKind int

// The values are stored in state.
const (
	// FileAsset gives the provider the path of a file that holds an asset.
	FileAsset AssetTranslationKind = iota
	// BytesAsset gives the provider an asset's contents.
	BytesAsset
	// FileArchive gives the provider the path of a file that holds an archive.
	FileArchive
	// BytesArchive gives the provider an archive's contents.
	BytesArchive
)

// IsArchive reports whether the user gives an archive, not an asset.
func (a *AssetTranslation) IsArchive() bool { return a.Kind == FileArchive || a.Kind == BytesArchive }
