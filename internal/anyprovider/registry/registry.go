// Package registry installs Terraform providers from registries and mirrors, as the user's OpenTofu or Terraform CLI
// config directs, and keeps them in a cache.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

const (
	defaultHost      = svchost.Hostname("registry.opentofu.org")
	defaultNamespace = "hashicorp"
	defaultMaxBytes  = 4 << 30
	hostPlatform     = runtime.GOOS + "_" + runtime.GOARCH
)

// Request says what to install.
type Request struct {
	// Source is [[host/]namespace/]type.
	Source string
	// Constraint is a Terraform version constraint. Empty means the newest release.
	Constraint string
	// LockFile is the path of a lock file, which need not exist. Its version and checksums for the provider hold.
	LockFile string
	// Stored says that Constraint is the version that a stack or an SDK was made with. A lock overrides such a version,
	// where it would conflict with one that the user asks for. No stack could be upgraded otherwise.
	Stored bool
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
	// fetch may download to the path spare. It returns errNotFound if the version has no archive for the platform.
	fetch(ctx context.Context, v version, platform, spare string) (archive, error)
}

var errNotFound = errors.New("not found")

// installer serves one Request.
type installer struct {
	provider   tfaddr.Provider
	constraint constraint
	lockFile   string
	// locked is the provider's entry in the lock file, or zero.
	locked Lock
	// platforms are those whose packages are wanted.
	platforms []string
	cache     string
	maxBytes  int64
	report    printer
	warn      printer
	transport http.RoundTripper
}

func newInstaller(request Request) (in *installer, err error) {
	in = &installer{
		lockFile:  request.LockFile,
		platforms: []string{hostPlatform},
		maxBytes:  cmp.Or(request.MaxBytes, defaultMaxBytes),
		report:    printTo(request.Progress),
		warn:      printTo(withoutRepeats(request.Warn)),
		transport: request.Transport,
	}
	if in.provider, err = parseSource(request.Source); err != nil {
		return nil, err
	}
	if in.constraint, err = parseConstraint(request.Constraint); err != nil {
		return nil, err
	}
	in.cache, err = cacheDir(request.CacheDir)
	return in, err
}

// Install finds the locked version, or else the newest that meets the constraint, and installs it unless the cache
// has it. Whatever it returns has been checked against the lock's checksums, unless dev_overrides names it.
func Install(ctx context.Context, request Request) (Installed, error) {
	in, err := newInstaller(request)
	if err != nil {
		return Installed{}, err
	}
	if err := in.obeyLock(request.Stored); err != nil {
		return Installed{}, err
	}
	v, path, err := in.run(ctx)
	if err != nil {
		return Installed{}, fmt.Errorf("installing %s: %w", in.provider, err)
	}
	return Installed{Address: in.provider.String(), Type: in.provider.Type, Version: v.String(), Path: path}, nil
}

// Address returns the full form of a source: host/namespace/type.
func Address(source string) (string, error) {
	provider, err := parseSource(source)
	if err != nil {
		return "", err
	}
	return provider.String(), nil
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
	// A provider that is cached runs even if the config cannot be read.
	config, configErr := loadConfig()
	if configErr == nil {
		if folder, found := config.overrides[in.provider]; found {
			return in.overridden(folder)
		}
	}
	if pinned := in.constraint.pinned; pinned != nil {
		if path, err := in.cached(*pinned); !errors.Is(err, errNotFound) {
			return pinned, path, err
		}
	}
	if configErr != nil {
		return nil, "", configErr
	}
	v, holders, err := in.resolve(ctx, config)
	if errors.As(err, new(unreachableError)) && ctx.Err() == nil {
		if v = in.constraint.newest(in.cachedVersions()); v != nil {
			if path, cacheErr := in.cached(*v); cacheErr == nil {
				in.warn("Using %s %s from the cache: %v", in.provider, v, err)
				return v, path, nil
			}
		}
	}
	if err != nil {
		return nil, "", err
	}
	path, err := in.cached(*v)
	if errors.Is(err, errNotFound) {
		err = tryEach(holders, *v, hostPlatform, func(holder source) (err error) {
			path, err = in.install(ctx, holder, *v)
			return err
		})
	}
	return v, path, err
}

// overridden returns a developer's own build. As in Terraform, no version or checksum is asked of it.
func (in *installer) overridden(folder string) (*version, string, error) {
	path, found := findProgram(folder, in.programName())
	if !found {
		return nil, "", fmt.Errorf("dev_overrides in the CLI config gives the folder %s, which has no program named %s", folder, in.programName())
	}
	in.warn("dev_overrides in the CLI config replaces %s with %s, which may not behave as any release does", in.provider, path)
	return cmp.Or(in.constraint.pinned, &version{}), path, nil
}

// install runs a provider that is unpacked in a mirror where it is, and any other from the cache.
func (in *installer) install(ctx context.Context, from source, v version) (string, error) {
	program, found := unpackedIn(from, v, hostPlatform)
	if !found {
		return in.store(ctx, from, v)
	}
	if len(in.locked.Hashes) == 0 {
		return program, nil
	}
	sums, err := hashFolder(filepath.Dir(program))
	if err != nil {
		return "", err
	}
	return program, in.checkLocked(sums)
}

type printer func(format string, args ...any)

func printTo(sink func(string)) printer {
	return func(format string, args ...any) {
		if sink != nil {
			sink(fmt.Sprintf(format, args...))
		}
	}
}

func withoutRepeats(sink func(string)) func(string) {
	said := map[string]bool{}
	return func(line string) {
		if sink != nil && !said[line] {
			said[line] = true
			sink(line)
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
