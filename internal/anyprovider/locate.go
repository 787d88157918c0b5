package anyprovider

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"

	"github.com/blang/semver"

	"github.com/trestle-iac/trestle/internal/anyprovider/builtin"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/pkg/tfshim/binary"
)

// executable is a provider's binary, with the type name and version that it goes by.
type executable struct {
	path, name, version string
}

// locate finds the provider's binary, installing it if need be. It pins a remote parameter to what it finds.
func (p *parameter) locate(ctx context.Context, progress, warn func(string)) (executable, error) {
	in := findProject(".")
	if p.Local != nil {
		file, err := parseFileName(p.Local.Path)
		if err != nil {
			return executable{}, err
		}
		// Pulumi's own plugin calls every local provider 0.0.0, whatever its file's name says.
		version := cmp.Or(p.knownVersion, file.version)
		file, err = relocate(file, p.ProviderName, in)
		file.version = version
		return file, err
	}
	installed, err := registry.Install(ctx, registry.Request{
		Source: p.Remote.URL, Constraint: p.Remote.Version, LockFile: cmp.Or(p.lockFile, in.lockFile()), Stored: p.stored,
		Progress: progress, Warn: warn,
	})
	if err != nil {
		return executable{}, err
	}
	p.Remote = &remote{URL: installed.Address, Version: installed.Version}
	return executable{path: installed.Path, name: installed.Type, version: installed.Version}, nil
}

// isBuiltin reports whether the provider is the one that Terraform has in its own program.
func (p *parameter) isBuiltin() bool { return p.Remote != nil && p.Remote.URL == builtin.Source }

// attach returns the built-in provider, or the one that TF_REATTACH_PROVIDERS says is running, or nil. As in Terraform,
// nothing is installed for these, and no lock applies.
func (p *parameter) attach(warn func(string)) (file executable, attached binary.Provider, err error) {
	if p.isBuiltin() {
		p.Remote.Version = builtin.Version
		return executable{name: builtin.Name, version: builtin.Version}, builtin.New(), nil
	}
	var source string
	if p.Local != nil {
		file, err = parseFileName(p.Local.Path)
		source, file.version = file.name, cmp.Or(p.knownVersion, file.version)
	} else {
		source, err = registry.Address(p.Remote.URL)
		exact, _ := semver.Parse(p.Remote.Version)
		file = executable{name: path.Base(source), version: exact.String()}
	}
	if err != nil {
		return file, nil, err
	}
	attached, found, err := binary.Attach(source)
	if !found {
		return file, nil, err
	}
	warn("TF_REATTACH_PROVIDERS replaces " + source + " with a provider that is already running")
	if p.Remote != nil {
		p.Remote = &remote{URL: source, Version: file.version}
	}
	file.path = ""
	return file, attached, nil
}

const (
	filePrefix = "terraform-provider-"
	// noVersion is the version of a binary whose name has none.
	noVersion = "0.0.0"
)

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
