package anyprovider

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"gopkg.in/yaml.v3"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/textfile"
)

// project is a Pulumi project, as far as it says which plugins and providers it uses.
type project struct {
	// file is the path of Pulumi.yaml, or empty outside any project.
	file string
	// folder holds that file. Outside any project it is the folder that was searched from.
	folder string
}

// findProject returns the project that a folder is in. Pulumi starts a plugin in the program's folder.
func findProject(from string) project {
	from, _ = filepath.Abs(from)
	if file, err := workspace.DetectProjectPathFrom(from); err == nil && file != "" {
		return project{file: file, folder: filepath.Dir(file)}
	}
	return project{folder: from}
}

func (p project) lockFile() string { return filepath.Join(p.folder, registry.LockFileName) }

// declaration is what a project says of one package of an any-provider plugin.
type declaration struct {
	name                  string
	plugin, pluginVersion string
	parameter             *parameter
}

// pluginOf returns the name in a package's source, such as "pulumi/terraform-provider" or "bin/pulumi-resource-trestle".
func pluginOf(spec workspace.PackageSpec) string {
	return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(spec.Source), "pulumi-resource-"), ".exe")
}

// packages lists the entries in Pulumi.yaml that Trestle serves, under its own name or under that of Pulumi's plugin.
// An entry that is not valid is left out, and reported in the error.
func (p project) packages() ([]declaration, error) {
	if p.file == "" {
		return nil, fmt.Errorf("there is no Pulumi.yaml in %s or above it", p.folder)
	}
	loaded, err := workspace.LoadProject(p.file)
	if err != nil {
		return nil, err
	}
	var found []declaration
	specs := loaded.GetPackageSpecs()
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		spec := specs[name]
		if plugin := pluginOf(spec); plugin != pluginName && plugin != "terraform-provider" {
			continue
		}
		if param, invalid := parseArgs(spec.Parameters); invalid != nil {
			err = errors.Join(err, fmt.Errorf("%s: package %s: %w", p.file, name, invalid))
		} else {
			found = append(found, declaration{name, pluginOf(spec), spec.Version, param})
		}
	}
	return found, err
}

// sdkMetadata is what each of Pulumi's generators writes of an SDK's plugin. Node.js has it under "pulumi".
type sdkMetadata struct {
	Name, Version    string
	Parameterization struct{ Name, Value string }
	Pulumi           *sdkMetadata
}

// sdks lists the generated SDKs in the folder sdks that hold a parameter of ours, which has an exact version.
func (p project) sdks() []declaration {
	var found []declaration
	for _, pattern := range []string{"*/*.yaml", "*/package.json", "*/pulumi-plugin.json", "*/*/pulumi-plugin.json"} {
		names, _ := fs.Glob(os.DirFS(p.folder), "sdks/"+pattern)
		for _, name := range names {
			sdk := &sdkMetadata{}
			if text, err := textfile.Read(filepath.Join(p.folder, name), 1<<20); err != nil || yaml.Unmarshal(text, sdk) != nil {
				continue
			}
			sdk = cmp.Or(sdk.Pulumi, sdk)
			value, _ := base64.StdEncoding.DecodeString(sdk.Parameterization.Value)
			if param, err := parseValue(value); err == nil {
				found = append(found, declaration{sdk.Parameterization.Name, sdk.Name, sdk.Version, param})
			}
		}
	}
	return found
}

// pinnedVersion returns the highest version that the project asks of a plugin, or nothing.
func (p project) pinnedVersion(plugin string) string {
	declared, _ := p.packages()
	var pins []semver.Version
	for _, d := range append(declared, p.sdks()...) {
		if pin, err := semver.ParseTolerant(d.pluginVersion); err == nil && d.plugin == plugin {
			pins = append(pins, pin)
		}
	}
	if len(pins) == 0 {
		return ""
	}
	return slices.MaxFunc(pins, semver.Version.Compare).String()
}
