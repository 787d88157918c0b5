package info

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Default fills in an input that the user leaves out. The first source that is set decides: EnvVars, then Config
// (both falling back to Value), Value, ComputeDefault, From. A resource keeps the value it was given until it is replaced.
//
// An optional field gets no default if it conflicts with one that the user has set, or, auto-names aside, if the
// provider deprecates it.
type Default struct {
	// EnvVars are read in order. The first that is not empty gives the value.
	EnvVars []string
	// Config is the Pulumi name of the provider setting that gives the value. It may be one of ExtraConfig.
	Config string
	// Value is a bool, a number or a string.
	Value any
	// ComputeDefault returns a plain Go value or a resource.PropertyValue, or nil for no default.
	ComputeDefault func(context.Context, ComputeDefaultOptions) (any, error)
	// From is ComputeDefault with less to go on. FromName builds one.
	From func(*PulumiResource) (any, error)
	// AutoNamed marks a resource's generated name. When the user gives one instead, a replacement deletes first.
	AutoNamed bool
}

// PulumiResource is the resource for which a default is computed.
type PulumiResource struct {
	URN resource.URN
	// Properties are the resource's inputs.
	Properties resource.PropertyMap
	// Seed is the engine's random seed, which is the same in a preview and in the update that follows its plan.
	Seed []byte
	// Autonaming is the stack's auto-naming setting, or nil.
	Autonaming *ComputeDefaultAutonamingOptions
}

// ComputeDefaultOptions is what ComputeDefault is given.
type ComputeDefaultOptions struct {
	URN resource.URN
	// PropertyPath is the input being filled in.
	PropertyPath resource.PropertyPath
	// Properties are the resource's inputs.
	Properties resource.PropertyMap
	// PriorState holds the resource's old inputs, and PriorValue the one at PropertyPath.
	PriorState resource.PropertyMap
	PriorValue resource.PropertyValue
	// Seed and Autonaming are as in PulumiResource.
	Seed       []byte
	Autonaming *ComputeDefaultAutonamingOptions
}

// ComputeDefaultAutonamingOptions is a stack's auto-naming setting for one resource.
type ComputeDefaultAutonamingOptions struct {
	// ProposedName is the name that the stack's pattern gives. It is empty when naming is disabled.
	ProposedName string
	Mode         ComputeDefaultAutonamingOptionsMode
}

// ComputeDefaultAutonamingOptionsMode says how binding a proposed name is.
type ComputeDefaultAutonamingOptionsMode int32

// The values are those of Pulumi's protocol.
const (
	// ComputeDefaultAutonamingModePropose lets the provider adapt the name.
	ComputeDefaultAutonamingModePropose ComputeDefaultAutonamingOptionsMode = iota
	// ComputeDefaultAutonamingModeEnforce demands the name as it is.
	ComputeDefaultAutonamingModeEnforce
	// ComputeDefaultAutonamingModeDisable demands that the user give a name.
	ComputeDefaultAutonamingModeDisable
)
