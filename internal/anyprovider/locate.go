package anyprovider

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/blang/semver"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
)

// executable is a provider's binary, with the type name and version that it goes by.
type executable struct {
	path, name, version string
}

// locate finds the provider's binary, installing it if need be. It pins a remote parameter to what it finds.
func (p *parameter) locate(ctx context.Context, progress, warn func(string)) (executable, error) {
	if p.Local != nil {
		// Pulumi's own plugin calls every local provider 0.0.0, whatever its file's name says.
		file, err := parseFileName(p.Local.Path)
		file.version = cmp.Or(p.knownVersion, file.version)
		return file, err
	}
	installed, err := registry.Install(ctx, registry.Request{Source: p.Remote.URL, Constraint: p.Remote.Version, Progress: progress, Warn: warn})
	if err != nil {
		return executable{}, err
	}
	p.Remote = &remote{URL: installed.Address, Version: installed.Version}
	return executable{path: installed.Path, name: installed.Type, version: installed.Version}, nil
}

const filePrefix = "terraform-provider-"

// fileName matches a provider's name, then its version and the protocol mark that HashiCorp's releases carry.
var fileName = regexp.MustCompile(`^` + filePrefix + `([^.]+?)(?:_(v\d.*?|\d+\..*?))?(?:_x\d+)?(?i:\.exe)?$`)

func parseFileName(path string) (executable, error) {
	match := fileName.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return executable{}, fmt.Errorf("%s is not named as a Terraform provider's binary is: %sNAME, or %[2]sNAME_vVERSION", path, filePrefix)
	}
	var version semver.Version
	if match[2] != "" {
		var err error
		if version, err = semver.ParseTolerant(match[2]); err != nil {
			return executable{}, fmt.Errorf("the version %q in the name of %s is not valid: %w", match[2], path, err)
		}
	}
	return executable{path: path, name: match[1], version: version.String()}, nil
}
