package registry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// obeyLock narrows the constraint to the locked version, if the provider has one.
func (in *installer) obeyLock(stored bool) error {
	if in.lockFile == "" {
		return nil
	}
	locks, err := ReadLocks(in.lockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the lock file: %w", err)
	}
	lock, found := locks[in.provider.String()]
	if !found {
		hint := ""
		if twin := "registry.terraform.io/" + in.provider.Namespace + "/" + in.provider.Type; locks[twin].Version != "" {
			hint = ", or give its source as " + twin + ", which is there"
		}
		in.warn("%s is not in %s. Run `trestle lock` to add it%s", in.provider, in.lockFile, hint)
		return nil
	}
	exact, err := parseConstraint(lock.Version)
	switch {
	case err != nil:
		return err
	case in.constraint.allows(*exact.pinned):
	case stored:
		in.warn("%s locks %s to %s, which runs in place of %s. That is expected once, in an upgrade. "+
			"If this repeats, run `pulumi install`", in.lockFile, in.provider, lock.Version, in.constraint.text)
	default:
		return fmt.Errorf("%s locks %s to %s, which does not meet %q. "+
			"To change the version, edit the package's parameters in Pulumi.yaml, then run `trestle lock` and `pulumi install`",
			in.lockFile, in.provider, lock.Version, in.constraint.text)
	}
	in.constraint, in.locked = exact, lock
	return nil
}

func (in *installer) checkLocked(sums checksums) error {
	if sums.meet(in.locked.Hashes) {
		return nil
	}
	return fmt.Errorf("the package has the checksum %s, which %s does not list. Either the package has been changed, "+
		"or the lock lacks this platform, which `trestle lock --platform %s` adds", sums.Files, in.lockFile, hostPlatform)
}

var platformPattern = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)

// LockOptions says how a lock is brought up to date.
type LockOptions struct {
	// Platforms, such as "darwin_arm64", are those whose packages are hashed. The default is this machine's.
	Platforms []string
	// Upgrade takes the newest version that meets the constraint, even if the locked one meets it too.
	Upgrade bool
}

// Relock returns a provider's lock, given the old one, which may be zero. Old hashes are kept while the version stays.
// Packages are hashed as their sources have them now, never from the cache.
func Relock(ctx context.Context, request Request, old Lock, options LockOptions) (Lock, error) {
	in, err := newInstaller(request)
	if err != nil {
		return Lock{}, err
	}
	if len(options.Platforms) > 0 {
		in.platforms = options.Platforms
	}
	for _, platform := range in.platforms {
		if !platformPattern.MatchString(platform) {
			return Lock{}, fmt.Errorf("%q is not a platform such as linux_amd64 or darwin_arm64", platform)
		}
	}
	if v, found := parseVersion(old.Version); found && old.Version != "" && !options.Upgrade && in.constraint.allows(v) {
		in.constraint.text, in.constraint.pinned = old.Version, &v
	}
	lock, err := in.relock(ctx, old)
	if err != nil {
		return Lock{}, fmt.Errorf("locking %s: %w", in.provider, err)
	}
	return lock, nil
}

func (in *installer) relock(ctx context.Context, old Lock) (Lock, error) {
	config, err := loadConfig()
	if err != nil {
		return Lock{}, err
	}
	v, holders, err := in.resolve(ctx, config)
	if err != nil {
		return Lock{}, err
	}
	if old.Version != v.String() {
		old = Lock{Version: v.String()}
	}
	hashes := slices.Clone(old.Hashes)
	for _, platform := range in.platforms {
		var got unpacked
		err := tryEach(holders, *v, platform, func(holder source) (err error) {
			got, err = in.inspect(ctx, holder, *v, platform)
			return err
		})
		if err != nil {
			return Lock{}, err
		}
		// A hash does not say which platform it is for, so a new platform cannot be told from a changed package.
		if !got.checksums.meet(old.Hashes) {
			in.warn("%s %s for %s matched no locked checksum, and is now added. If that platform was locked before, "+
				"its package has been changed: do not commit the lock file", in.provider, v, platform)
		}
		in.report("Locked %s %s for %s (%s)", in.provider, v, platform, got.trust)
		hashes = slices.Concat(hashes, got.checksums.all(), got.release)
	}
	slices.Sort(hashes)
	return Lock{Version: old.Version, Constraints: old.Constraints, Hashes: slices.Compact(hashes)}, nil
}

// inspect hashes a package, and keeps none of its files.
func (in *installer) inspect(ctx context.Context, from source, v version, platform string) (got unpacked, err error) {
	if program, found := unpackedIn(from, v, platform); found {
		got.trust = "from " + from.String()
		got.checksums, err = hashFolder(filepath.Dir(program))
		return got, err
	}
	work, err := os.MkdirTemp("", "trestle-lock-")
	if err != nil {
		return got, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	return in.unpackFrom(ctx, from, v, platform, work)
}
