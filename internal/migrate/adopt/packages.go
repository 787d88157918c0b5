package adopt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/anyprovider/builtin"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/server"
)

const (
	pluginName    = "trestle"
	pluginProgram = "pulumi-resource-" + pluginName
	// maxSDKTypes is the most resource types that an SDK has by default. A larger one takes minutes and gigabytes to
	// compile, so it keeps only the types in use.
	maxSDKTypes = 200
)

// installed is a package whose provider is on this machine.
type installed struct {
	*Package
	// args are those of `pulumi package add`.
	args []string
	// schema describes at least the types in use.
	schema pschema.PackageSpec
}

// log passes on what a provider or its installation has to say.
func (p *project) log(severity diag.Severity, message string) {
	switch severity {
	case diag.Warning, diag.Error:
		p.progress(fmt.Sprintf("%s: %s", severity, message))
	case diag.Info:
		p.progress(message)
	}
}

// install makes a package of each provider in the state, at its locked version.
func (p *project) install(ctx context.Context, h *anyprovider.Host, state *tfstate.State) error {
	lockFile := filepath.Join(p.Folder, registry.LockFileName)
	locks, err := registry.ReadLocks(lockFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sources := typesBySource(state)
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		types := slices.Sorted(maps.Keys(sources[source]))
		first := sources[source][types[0]][0]
		lock, isLocked := locks[source]
		switch {
		case source == builtin.Source:
			lock.Version = builtin.Version
		case isLocked:
			p.locks[source] = lock
			p.progress(fmt.Sprintf("Opening %s %s", source, lock.Version))
		default:
			return fmt.Errorf("%s needs the provider %s, and %s has no version for it; run `tofu init` first", first, source, lockFile)
		}
		pkg, err := p.open(ctx, h, source, lock.Version, types)
		if err != nil {
			return fmt.Errorf("the provider %s: %w", source, err)
		}
		p.packages = append(p.packages, pkg)
	}
	return nil
}

func (p *project) open(ctx context.Context, h *anyprovider.Host, source, version string, types []string) (*installed, error) {
	args := []string{source, version, "--replace-order", "terraform"}
	parts := strings.Split(source, "/")
	if parts[2] == p.Project {
		return nil, fmt.Errorf("the project cannot be called %q too, since both have keys in the stack's configuration; give another name with --project", p.Project)
	}
	if slices.ContainsFunc(p.packages, func(other *installed) bool { return other.Name == parts[2] }) {
		args = append(args, "--provider-name", parts[1]+"-"+parts[2])
	}
	opened, err := h.OpenArgs(ctx, args)
	if err != nil {
		return nil, err
	}
	for _, name := range types {
		if opened.Info.Resources[name] == nil {
			return nil, fmt.Errorf("version %s has no resource type %s, which the state has", version, name)
		}
	}
	described := opened
	if len(opened.Info.Resources) > maxSDKTypes && (p.Language == program.YAML || !p.AllTypes) {
		narrow := append(slices.Clip(args), "--include", strings.Join(types, ","))
		if described, err = h.OpenArgs(ctx, narrow); err != nil {
			return nil, err
		}
		// A YAML program compiles nothing, so its package stays whole.
		if p.Language != program.YAML {
			opened, args = described, narrow
			p.narrowed = append(p.narrowed, opened.Name)
		}
	}
	pkg := &installed{args: args, Package: &Package{
		Package: opened.Package, Parameter: opened.Parameter,
		Plugin: Plugin{Name: pluginName, DownloadURL: opened.Info.PluginDownloadURL},
		Start: func(ctx context.Context) (*server.Server, error) {
			// Each configuration of a provider needs a process of its own.
			own, err := h.OpenArgs(ctx, args)
			log := func(ctx context.Context, severity diag.Severity, _ resource.URN, message string) {
				if subject, isKnown := ctx.Value(subjectKey{}).(string); isKnown {
					message = subject + ": " + message
				}
				if severity != diag.Info {
					p.log(severity, message)
				}
			}
			return server.New(server.Options{Package: own.Package, Log: log}), err
		},
	}}
	if pkg.Plugin.Version, err = semver.ParseTolerant(anyprovider.Version); err != nil {
		return nil, err
	}
	text, err := described.Schema()
	if err != nil {
		return nil, err
	}
	return pkg, json.Unmarshal(text, &pkg.schema)
}

// ensurePlugin sees that Pulumi will find the plugin. If need be, it installs the one that came with this program.
func (p *project) ensurePlugin(ctx context.Context) error {
	if _, err := exec.LookPath(pluginProgram); err == nil {
		return nil
	}
	plugin := p.packages[0].Plugin
	cached, err := p.cli.Plugins(ctx)
	if err != nil || slices.Contains(cached, pulumicli.Plugin{Name: plugin.Name, Kind: "resource", Version: plugin.Version.String()}) {
		return err
	}
	install := []string{"plugin", "install", "resource", plugin.Name, plugin.Version.String()}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), pluginProgram)); err == nil {
		install = append(install, "--file", beside)
	} else if plugin.DownloadURL != "" {
		install = append(install, "--server", plugin.DownloadURL)
	} else {
		return fmt.Errorf("the project will need the plugin; put it on PATH, or run `pulumi %s --file %s`", strings.Join(install, " "), pluginProgram)
	}
	p.progress("Installing the plugin " + plugin.Name + " " + plugin.Version.String())
	_, err = p.cli.Run(ctx, nil, install...)
	return err
}
