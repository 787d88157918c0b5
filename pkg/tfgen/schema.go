// Package tfgen generates the Pulumi schema and the SDKs of a bridged provider. It links Pulumi's language generators,
// so it belongs in a binary of its own, not in the provider's.
package tfgen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/blang/semver"
	"github.com/hashicorp/hcl/v2"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// GenerateSchema returns the Pulumi schema of a provider, given its tfbridge.ProviderInfo. Every reference in the
// schema resolves. It has the provider's docs, with their examples converted. Warnings go to sink, which may be nil.
func GenerateSchema(provider info.Provider, sink diag.Sink) (schema.PackageSpec, error) {
	d := &documenter{sink: sink, report: io.Discard}
	spec, err := generateSchema(provider.Name, provider.Version, &provider, d)
	if err != nil {
		return schema.PackageSpec{}, err
	}
	return spec, d.finish(&provider, &spec, "schema")
}

// generateSchema leaves the docs for the documenter to finish.
func generateSchema(name, version string, provider *info.Provider, d *documenter) (schema.PackageSpec, error) {
	if validator, ok := provider.P.(tfshim.SelfValidator); ok {
		if err := validator.InternalValidate(); err != nil {
			return schema.PackageSpec{}, fmt.Errorf("the Terraform provider's own schema is invalid: %w", err)
		}
	}
	d.open(provider)
	return schemagen.GenerateFrom(d.library, name, version, provider, d.sink)
}

func marshalSchema(spec schema.PackageSpec) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetIndent("", "    ")
	err := encoder.Encode(spec)
	return buffer.Bytes(), err
}

// errOtherPackage says that a schema refers to another package, whose plugin only the Pulumi CLI can load.
var errOtherPackage = errors.New("the schema refers to another package")

type noOtherPackages struct{}

func (noOtherPackages) LoadPackage(string, *semver.Version) (*schema.Package, error) {
	return nil, errOtherPackage
}

func (noOtherPackages) LoadPackageV2(context.Context, *schema.PackageDescriptor) (*schema.Package, error) {
	return nil, errOtherPackage
}

// bind reads a schema as Pulumi's tools will.
func bind(schemaJSON []byte) (*schema.Package, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal(schemaJSON, &spec); err != nil {
		return nil, err
	}
	pkg, diagnostics, err := schema.BindSpec(spec, noOtherPackages{}, schema.ValidationOptions{})
	faults := []error{err}
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == hcl.DiagError {
			faults = append(faults, errors.New(diagnostic.Summary))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("the schema does not bind: %w", err)
	}
	return pkg, nil
}
