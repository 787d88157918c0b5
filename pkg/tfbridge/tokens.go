package tfbridge

import (
	"fmt"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

type (
	// Strategy gives tokens to a provider's members. Package tokens has the usual ones.
	Strategy = info.Strategy
	// ResourceStrategy fills in the entry of one resource.
	ResourceStrategy = info.ResourceStrategy
	// DataSourceStrategy fills in the entry of one data source.
	DataSourceStrategy = info.DataSourceStrategy
	// FunctionStrategy fills in the entry of one provider-defined function.
	FunctionStrategy = info.FunctionStrategy
	// MetadataInfo is a package's bridge-metadata.json.
	MetadataInfo = info.Metadata
)

// NewProviderMetadata wraps the contents of bridge-metadata.json, which are empty for a new package.
func NewProviderMetadata(contents []byte) *MetadataInfo { return info.NewProviderMetadata(contents) }

// MakeMember returns the token pkg:module:name.
func MakeMember(pkg, module, name string) tokens.ModuleMember {
	return tokens.ModuleMember(pkg + ":" + module + ":" + name)
}

// MakeType returns the token pkg:module:Name.
func MakeType(pkg, module, name string) tokens.Type {
	return tokens.Type(MakeMember(pkg, module, name))
}

// MakeResource returns the token pkg:module/name:Name.
func MakeResource(pkg, module, name string) tokens.Type {
	return tokens.Type(tokenname.Make(pkg, module, name))
}

// MakeDataSource returns the token pkg:module/getName:getName, given the name getName.
func MakeDataSource(pkg, module, name string) tokens.ModuleMember {
	return tokens.ModuleMember(tokenname.Make(pkg, module, name))
}

// GetModuleMajorVersion returns the last element of a Go module's path at that version: "v2" and so on, or nothing
// before version 2. So does a build without a version. It panics on any other text that is no semantic version.
func GetModuleMajorVersion(version string) string {
	if version == "" {
		return ""
	}
	parsed, err := semver.ParseTolerant(version)
	if err != nil {
		panic(fmt.Errorf("%q is not a semantic version: %w", version, err))
	}
	if parsed.Major < 2 {
		return ""
	}
	return fmt.Sprintf("v%d", parsed.Major)
}
