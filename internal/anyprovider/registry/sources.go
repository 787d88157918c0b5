package registry

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// tryEach calls use with the sources in turn, for as long as it returns errNotFound.
func tryEach(holders []source, v version, platform string, use func(source) error) error {
	for _, holder := range holders {
		if err := use(holder); err == nil {
			return nil
		} else if !errors.Is(err, errNotFound) {
			return fmt.Errorf("version %s from %s: %w", v, holder, err)
		}
	}
	return fmt.Errorf("version %s has no package for %s in %s", v, platform, join(holders))
}

// resolve picks the newest version that any source has, and returns the sources that have it.
func (in *installer) resolve(ctx context.Context, config *cliConfig) (*version, []source, error) {
	for _, file := range config.missing {
		in.warn("The CLI config file %s does not exist", file)
	}
	sources := in.sources(config)
	if len(sources) == 0 {
		return nil, nil, fmt.Errorf("no method in the provider_installation block of %s includes it", config.methodsFile)
	}
	var all []version
	holders := map[version][]source{}
	for _, s := range sources {
		versions, err := s.versions(ctx)
		// Once a pinned version is found, a later source could add nothing but another platform.
		if err != nil && in.constraint.pinned != nil && in.constraint.newest(all) != nil {
			break
		}
		if err != nil && !errors.Is(err, errNotFound) {
			return nil, nil, fmt.Errorf("asking %s: %w", s, err)
		}
		all = append(all, versions...)
		for _, v := range versions {
			holders[v] = append(holders[v], s)
		}
		if pinned := in.constraint.pinned; pinned != nil && hasLocalPackages(s, *pinned, in.platforms) {
			break
		}
	}
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("there is no such provider in %s", join(sources))
	}
	v := in.constraint.newest(all)
	if v == nil {
		all = newestFirst(all)
		return nil, nil, fmt.Errorf("no version in %s meets %q (a pre-release must be named exactly); the newest are %s",
			join(sources), in.constraint.text, join(all[:min(len(all), 5)]))
	}
	return v, holders[*v], nil
}

// sources lists the installation methods that include the provider, in the config's order.
func (in *installer) sources(config *cliConfig) []source {
	web := newClient(in, config)
	if config.methodsFile == "" {
		return in.impliedSources(web)
	}
	var sources []source
	for _, m := range config.methods {
		if !m.covers(in.provider) {
			continue
		}
		switch m.kind {
		case "direct":
			sources = append(sources, origin{in, web})
		case "network_mirror":
			sources = append(sources, networkMirror{in, web, m.url})
		case "filesystem_mirror":
			sources = append(sources, filesystemMirror{in, m.Path})
		default:
			sources = append(sources, unsupported(m.kind))
		}
	}
	return sources
}

// impliedSources stands in for a provider_installation block: a provider in a well-known folder comes only from there.
func (in *installer) impliedSources(web *client) []source {
	var sources []source
	for _, dir := range impliedMirrors() {
		if mirror := (filesystemMirror{in, dir}); len(mirror.list()) > 0 {
			sources = append(sources, mirror)
		}
	}
	if len(sources) > 0 {
		return sources
	}
	if local := (filesystemMirror{in, filepath.Join("terraform.d", "plugins")}); len(local.list()) > 0 {
		in.warn("%s is not taken from %s; to use that folder, name it in a filesystem_mirror block", in.provider, local.root)
	}
	return []source{origin{in, web}}
}

// unsupported is a method that Trestle lacks. Skipping it could fetch a provider from where the user does not want.
type unsupported string

func (u unsupported) String() string { return "the " + string(u) }

func (u unsupported) versions(context.Context) ([]version, error) {
	return nil, errors.ErrUnsupported
}

func (u unsupported) fetch(context.Context, version, string, string) (archive, error) {
	return archive{}, errors.ErrUnsupported
}
