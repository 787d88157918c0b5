package registry

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/natefinch/atomic"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// LockFileName is the name of the lock file, which Terraform, OpenTofu and Trestle share.
const LockFileName = ".terraform.lock.hcl"

const lockFileHeader = `# This file is maintained automatically by "trestle lock" and "tofu init".
# Manual edits may be lost in future updates.
`

// Locks is the contents of a lock file, by each provider's address: host/namespace/type.
type Locks map[string]Lock

// Lock fixes one provider.
type Lock struct {
	// Version is exact, and has no "v".
	Version string
	// Constraints is Terraform's note of what its modules asked for. Trestle keeps it and does not act on it.
	Constraints string
	// Hashes are the checksums of the version's packages, of all platforms. A package must match one of them, if there
	// are any. "zh:" is that of a zip archive, and "h1:" that of the files in it.
	Hashes []string
}

// ReadLocks reads the lock file at a path. If there is none, the error is fs.ErrNotExist.
func ReadLocks(path string) (Locks, error) {
	text, err := textfile.Read(path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("(")) > maxConfigBrackets {
		return nil, fmt.Errorf("%s has more than the limit of %d blocks and lists", path, maxConfigBrackets)
	}
	// With carriage returns alone, the first comment would hide every lock.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	var contents struct {
		Providers []struct {
			Address     string    `hcl:"address,label"`
			Version     string    `hcl:"version"`
			Constraints string    `hcl:"constraints,optional"`
			Hashes      []string  `hcl:"hashes,optional"`
			Range       hcl.Range `hcl:",def_range"`
		} `hcl:"provider,block"`
	}
	file, diagnostics := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if !diagnostics.HasErrors() {
		diagnostics = gohcl.DecodeBody(file.Body, nil, &contents)
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	locks := Locks{}
	for _, block := range contents.Providers {
		lock := Lock{Version: block.Version, Constraints: block.Constraints, Hashes: block.Hashes}
		err := lock.validate(block.Address)
		if _, repeated := locks[block.Address]; repeated {
			err = errors.New("it is locked twice")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: provider %q: %w", path, block.Range.Start.Line, block.Address, err)
		}
		locks[block.Address] = lock
	}
	return locks, nil
}

var hashPattern = regexp.MustCompile(`^[a-z0-9]+:\S+$`)

// validate demands the normal forms, as OpenTofu does. A lock under any other spelling would match no provider.
func (l Lock) validate(address string) error {
	if provider, err := parseSource(address); err != nil {
		return err
	} else if provider.String() != address {
		return fmt.Errorf("the address must be written in full, as %q", provider)
	}
	if v, ok := parseVersion(l.Version); !ok || v.String() != l.Version {
		return fmt.Errorf(`the version %q is not an exact one such as "3.6.0"`, l.Version)
	}
	for _, hash := range l.Hashes {
		if !hashPattern.MatchString(hash) {
			return fmt.Errorf(`the hash %q does not start with a scheme such as "h1:" or "zh:"`, hash)
		}
	}
	return nil
}

// Bytes returns the lock file's text, in the order and layout that OpenTofu writes.
func (l Locks) Bytes() []byte {
	quote := func(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }
	text := []byte(lockFileHeader)
	for _, address := range slices.SortedFunc(maps.Keys(l), compareAddresses) {
		lock := l[address]
		text = fmt.Appendf(text, "\nprovider %s {\nversion = %s\n", quote(address), quote(lock.Version))
		if lock.Constraints != "" {
			text = fmt.Appendf(text, "constraints = %s\n", quote(lock.Constraints))
		}
		if len(lock.Hashes) > 0 {
			text = append(text, "hashes = [\n"...)
			for _, hash := range slices.Compact(slices.Sorted(slices.Values(lock.Hashes))) {
				text = fmt.Appendf(text, "%s,\n", quote(hash))
			}
			text = append(text, "]\n"...)
		}
		text = append(text, "}\n"...)
	}
	return hclwrite.Format(text)
}

func compareAddresses(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

// Write replaces the lock file at a path in one step. It writes nothing that ReadLocks would refuse.
func (l Locks) Write(path string) error {
	for address, lock := range l {
		if err := lock.validate(address); err != nil {
			return fmt.Errorf("locking %q: %w", address, err)
		}
	}
	_, err := os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(path, bytes.NewReader(l.Bytes())); err != nil || !isNew {
		return err
	}
	// The library keeps an old file's mode, and leaves a new one private.
	return os.Chmod(path, 0o644)
}
