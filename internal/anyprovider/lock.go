package anyprovider

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
)

// Lock writes or updates the lock file of the project that a folder is in. It keeps the entries of providers that the
// project does not name, which may be those of Terraform modules beside it. If it fails, the file stays as it was.
func Lock(ctx context.Context, folder string, options registry.LockOptions, progress, warn func(string)) error {
	in := findProject(folder)
	needs, err := in.remoteProviders(progress)
	if err != nil {
		return err
	}
	locks, err := registry.ReadLocks(in.lockFile())
	if errors.Is(err, fs.ErrNotExist) {
		locks = registry.Locks{}
	} else if err != nil {
		return err
	}
	stale := false
	for _, address := range slices.Sorted(maps.Keys(needs)) {
		need := needs[address]
		old, found := locks[address]
		// The first lock of a provider keeps the version that the project already runs.
		if !found {
			old.Version = need.inSDK
		}
		request := registry.Request{Source: address, Constraint: strings.Join(need.constraints, ", "), Progress: progress, Warn: warn}
		if locks[address], err = registry.Relock(ctx, request, old, options); err != nil {
			return err
		}
		stale = stale || locks[address].Version != need.inSDK
	}
	if len(needs) == 0 {
		progress("No package comes from a registry or a mirror, so there is nothing to lock")
	} else if err := locks.Write(in.lockFile()); err != nil {
		return err
	} else {
		progress("Wrote " + in.lockFile())
	}
	if stale {
		progress("Run `pulumi install` to generate the SDKs of these versions")
	}
	return in.recordDownloadURL(progress)
}

// need is what a project asks of one provider.
type need struct {
	constraints []string
	// inSDK is the version that a generated SDK has, or empty.
	inSDK string
}

// remoteProviders gives the providers from registries and mirrors, by address.
func (p project) remoteProviders(progress func(string)) (map[string]need, error) {
	declared, err := p.packages()
	if err != nil {
		return nil, err
	}
	needs := map[string]need{}
	sdks := p.sdks()
	for _, sdk := range sdks {
		if remote := sdk.parameter.Remote; remote != nil {
			needs[remote.URL] = need{inSDK: remote.Version}
		}
		// Earlier versions of Pulumi recorded a package in its SDK alone.
		if !slices.ContainsFunc(declared, func(d declaration) bool { return d.name == sdk.name }) {
			declared = append(declared, sdk)
		}
	}
	used := map[string]need{}
	for _, d := range declared {
		remote := d.parameter.Remote
		if d.parameter.isBuiltin() {
			continue
		}
		if remote == nil {
			progress(fmt.Sprintf("The package %s is given by a path, so it is not locked", d.name))
			continue
		}
		address, err := registry.Address(remote.URL)
		if err != nil {
			return nil, fmt.Errorf("package %s: %w", d.name, err)
		}
		constraints := used[address].constraints
		if remote.Version != "" {
			constraints = append(constraints, remote.Version)
		}
		used[address] = need{constraints, needs[address].inSDK}
	}
	return used, nil
}

// recordDownloadURL tells Pulumi.yaml where the plugin comes from. `pulumi package add` does that only when it is given
// --server, and without it `pulumi install` asks Pulumi's registry for the plugin.
func (p project) recordDownloadURL(progress func(string)) error {
	loaded, err := workspace.LoadProject(p.file)
	if err != nil {
		return err
	}
	changed := false
	for name, spec := range loaded.GetPackageSpecs() {
		if DownloadURL != "" && spec.Source == pluginName && spec.PluginDownloadURL == "" {
			spec.PluginDownloadURL, changed = DownloadURL, true
			loaded.AddPackage(name, spec)
		}
	}
	if !changed {
		return nil
	}
	progress("Added the plugin's download URL to " + p.file)
	return loaded.Save(p.file)
}
