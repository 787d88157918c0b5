// Package registry installs Terraform providers from registries and mirrors, as the user's OpenTofu or Terraform CLI
// config directs, and keeps them in a cache.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

const (
	defaultHost      = svchost.Hostname("registry.opentofu.org")
	defaultNamespace = "hashicorp"
	defaultMaxBytes  = 4 << 30
	platform         = runtime.GOOS + "_" + runtime.GOARCH
)

// Request says what to install.
type Request struct {
	// Source is [[host/]namespace/]type.
	Source string
	// Constraint is a Terraform version constraint. Empty means the newest release.
	Constraint string
	// CacheDir defaults to PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR, else a folder in TRESTLE_CACHE_DIR, else one in the
	// user's cache folder.
	CacheDir string
	// Progress and Warn, if set, are given lines for the user, on the calling goroutine.
	Progress, Warn func(string)

	// Transport replaces the default HTTP transport.
	Transport http.RoundTripper
	// MaxBytes limits a package, packed and unpacked. The default is 4 GiB.
	MaxBytes int64
}

// Installed is a provider that is ready to run. A Request for its Address and Version finds it with no network.
type Installed struct {
	// Address is host/namespace/type.
	Address string
	Type    string
	// Version is exact, and has no "v".
	Version string
	// Path is the executable's.
	Path string
}

// source is one place that has packages of the provider.
type source interface {
	fmt.Stringer
	// versions returns errNotFound if the source does not have the provider.
	versions(ctx context.Context) ([]version, error)
	// install returns the executable's path, or errNotFound if the version has no package for this platform.
	install(ctx context.Context, v version) (string, error)
}

var errNotFound = errors.New("not found")

// installer serves one Request.
type installer struct {
	provider   tfaddr.Provider
	constraint constraint
	cache      string
	maxBytes   int64
	report     printer
	warn       printer
	transport  http.RoundTripper
}

// Install finds the newest version that meets the constraint, and installs it unless the cache has it.
func Install(ctx context.Context, request Request) (Installed, error) {
	in := &installer{
		maxBytes:  cmp.Or(request.MaxBytes, defaultMaxBytes),
		report:    printTo(request.Progress),
		warn:      printTo(request.Warn),
		transport: request.Transport,
	}
	var err error
	if in.provider, err = parseSource(request.Source); err != nil {
		return Installed{}, err
	}
	if in.constraint, err = parseConstraint(request.Constraint); err != nil {
		return Installed{}, err
	}
	if in.cache, err = cacheDir(request.CacheDir); err != nil {
		return Installed{}, err
	}
	v, path, err := in.run(ctx)
	if err != nil {
		return Installed{}, fmt.Errorf("installing %s: %w", in.provider, err)
	}
	return Installed{Address: in.provider.String(), Type: in.provider.Type, Version: v.String(), Path: path}, nil
}

func parseSource(text string) (tfaddr.Provider, error) {
	full := strings.TrimSpace(text)
	switch strings.Count(full, "/") {
	case 0:
		full = defaultHost.String() + "/" + defaultNamespace + "/" + full
	case 1:
		full = defaultHost.String() + "/" + full
	}
	if err := tfaddr.ValidateProviderAddress(full); err != nil {
		return tfaddr.Provider{}, fmt.Errorf("%q is not a provider source such as hashicorp/random: %w", text, err)
	}
	return tfaddr.ParseProviderSource(full)
}

func (in *installer) run(ctx context.Context) (*version, string, error) {
	if pinned := in.constraint.pinned; pinned != nil {
		if path, found := in.cached(*pinned); found {
			return pinned, path, nil
		}
	}
	config, err := loadConfig(in.warn)
	if err != nil {
		return nil, "", err
	}
	sources := in.sources(config)
	if len(sources) == 0 {
		return nil, "", fmt.Errorf("no method in the provider_installation block of %s includes it", config.methodsFile)
	}
	v, holders, err := in.resolve(ctx, sources)
	if errors.As(err, new(unreachableError)) && ctx.Err() == nil {
		if v = in.constraint.newest(in.cachedVersions()); v != nil {
			in.warn("Using %s %s from the cache: %v", in.provider, v, err)
			err = nil
		}
	}
	if err != nil {
		return nil, "", err
	}
	if path, found := in.cached(*v); found {
		return v, path, nil
	}
	for _, holder := range holders {
		path, err := holder.install(ctx, *v)
		if err == nil {
			return v, path, nil
		} else if !errors.Is(err, errNotFound) {
			return nil, "", fmt.Errorf("version %s from %s: %w", v, holder, err)
		}
	}
	return nil, "", fmt.Errorf("version %s has no package for %s in %s", v, platform, join(holders))
}

// resolve picks the newest version that any source has, and returns the sources that have it.
func (in *installer) resolve(ctx context.Context, sources []source) (*version, []source, error) {
	var all []version
	holders := map[string][]source{}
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
			holders[v.String()] = append(holders[v.String()], s)
		}
		if pinned := in.constraint.pinned; pinned != nil && hasLocalPackage(s, *pinned) {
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
	return v, holders[v.String()], nil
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
	return []source{origin{in, web}}
}

// unsupported is a method that Trestle lacks. Skipping it could fetch a provider from where the user does not want.
type unsupported string

func (u unsupported) String() string { return "the " + string(u) }

func (u unsupported) versions(context.Context) ([]version, error) {
	return nil, errors.ErrUnsupported
}

func (u unsupported) install(context.Context, version) (string, error) {
	return "", errors.ErrUnsupported
}

type printer func(format string, args ...any)

func printTo(sink func(string)) printer {
	return func(format string, args ...any) {
		if sink != nil {
			sink(fmt.Sprintf(format, args...))
		}
	}
}

func join[T fmt.Stringer](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return strings.Join(names, ", ")
}
