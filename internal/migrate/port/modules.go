package port

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
)

// rewriteModules edits each go.mod. A module inside the provider's, such as a shim, may name the SDK's fork too.
func (p *Plan) rewriteModules(root string) error {
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if path.Base(name) != "go.mod" {
			continue
		}
		parsed, err := modfile.Parse(name, p.files[name].before, nil)
		if err != nil {
			return err
		}
		usesBridge := gomod.Requires(parsed, gomod.Path) || slices.ContainsFunc(parsed.Require, isBridge)
		if !usesBridge && path.Dir(name) == root {
			return fmt.Errorf("%s requires neither %s nor Trestle, so there is nothing to port", name, bridge)
		}
		if !usesBridge && !slices.ContainsFunc(parsed.Replace, isDropped) {
			continue
		}
		if p.files[name].after, err = p.rewriteModule(parsed, usesBridge); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		p.modules = append(p.modules, path.Dir(name))
	}
	return nil
}

func (p *Plan) rewriteModule(file *modfile.File, usesBridge bool) ([]byte, error) {
	var faults []error
	if usesBridge {
		faults = append(faults, p.trestle.AddTo(file))
	}
	// The bridge brings in Pulumi's language hosts, often at commits that Go would have to download only to drop them.
	// Tidying puts back any of Pulumi's modules that is still needed.
	leavesBridge := slices.ContainsFunc(file.Require, isBridge)
	for _, required := range file.Require {
		if isBridge(required) || leavesBridge && required.Indirect && strings.HasPrefix(required.Mod.Path, "github.com/pulumi/") {
			faults = append(faults, file.DropRequire(required.Mod.Path))
		}
	}
	for _, replaced := range file.Replace {
		if isDropped(replaced) {
			faults = append(faults, file.DropReplace(replaced.Old.Path, replaced.Old.Version))
		}
	}
	file.Cleanup()
	text, err := file.Format()
	return text, errors.Join(append(faults, err)...)
}

func isBridge(r *modfile.Require) bool { return inBridge(r.Mod.Path) }

func isDropped(r *modfile.Replace) bool { return r.New.Path == sdkFork || inBridge(r.Old.Path) }

func inBridge(importPath string) bool { return strings.HasPrefix(importPath+"/", bridge+"/") }
