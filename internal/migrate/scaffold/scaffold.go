// Package scaffold writes a new package that links a Terraform provider, for `trestle new`. It works on source alone.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
)

//go:embed templates
var templateFiles embed.FS

// Options says what to write.
type Options struct {
	// Name is the Pulumi package's.
	Name string
	// Upstream is the Terraform provider's Go module, as PATH or PATH@VERSION, or its folder.
	Upstream string
	// Folder and Repository default to pulumi-NAME and example.com/pulumi-NAME. The second starts the module's path.
	Folder, Repository string
	Trestle            gomod.Trestle
}

// Package is a package that has been written.
type Package struct {
	Options
	Provider *Upstream
	// Files lists what was written, by paths from the folder.
	Files []string
}

var packageName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// Write finds the upstream provider, which may download it, and writes the package. The module is not yet tidy.
func Write(ctx context.Context, options Options) (*Package, error) {
	if !packageName.MatchString(options.Name) {
		return nil, fmt.Errorf("%q is no name for a package; use lower-case letters, digits and hyphens, as in acme-dns", options.Name)
	}
	options.Folder = cmp.Or(options.Folder, "pulumi-"+options.Name)
	options.Repository = cmp.Or(options.Repository, "example.com/pulumi-"+options.Name)
	if err := module.CheckImportPath(options.Repository); err != nil {
		return nil, err
	}
	if entries, err := os.ReadDir(options.Folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != ".git" }) {
		return nil, fmt.Errorf("%s is not empty; give another folder with --out", options.Folder)
	}
	if err := options.Trestle.CheckSource(); err != nil {
		return nil, err
	}
	upstream, err := findUpstream(ctx, options.Upstream)
	if err != nil {
		return nil, err
	}
	p := &Package{Options: options, Provider: upstream}
	files, err := p.render()
	if err != nil {
		return nil, err
	}
	p.Files = slices.Sorted(maps.Keys(files))
	for _, name := range p.Files {
		path := filepath.Join(p.Folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, files[name], 0o644); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// TerraformName is the provider's own name, with which its resources' names start.
func (p *Package) TerraformName() string { return cmp.Or(p.Provider.Name, p.Name) }

func (p *Package) render() (map[string][]byte, error) {
	templates, err := template.ParseFS(templateFiles, "templates/*")
	if err != nil {
		return nil, err
	}
	plugin := "provider/cmd/pulumi-resource-" + p.Name
	sources := map[string]string{
		"README.md": "readme", "Makefile": "makefile", ".gitignore": "gitignore",
		"provider/resources.go": "resources", "provider/cross_test.go": "cross_test",
		plugin + "/main.go": "plugin", "provider/cmd/pulumi-tfgen-" + p.Name + "/main.go": "tfgen",
	}
	if p.Provider.NeedsShim() {
		sources["provider/shim/shim.go"], sources["provider/shim/go.mod"] = "shim", "shim_mod"
	}
	files := map[string][]byte{
		plugin + "/schema.json":          fmt.Appendf(nil, "{\"name\": %q}\n", p.Name),
		plugin + "/bridge-metadata.json": []byte("{}\n"),
	}
	for name, source := range sources {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, source+".tmpl", p); err != nil {
			return nil, err
		}
		if files[name] = text.Bytes(); strings.HasSuffix(name, ".go") {
			if files[name], err = format.Source(files[name]); err != nil {
				return nil, fmt.Errorf("writing %s: %w", name, err)
			}
		}
	}
	files["provider/go.mod"], err = p.goMod()
	return files, err
}

func (p *Package) goMod() ([]byte, error) {
	file, upstream := &modfile.File{}, p.Provider
	faults := []error{file.AddModuleStmt(p.Repository + "/provider"), p.Trestle.AddTo(file), file.AddRequire(upstream.Module, upstream.Version)}
	if upstream.isLocal {
		faults = append(faults, file.AddReplace(upstream.Module, "", upstream.folder, ""))
	}
	if upstream.NeedsShim() {
		faults = append(faults, file.AddRequire(upstream.ShimModule(), "v0.0.0"), file.AddReplace(upstream.ShimModule(), "", "./shim", ""))
	}
	text, err := file.Format()
	return text, errors.Join(append(faults, err)...)
}

// GoPackage is the name of the Go SDK's root package.
func (p *Package) GoPackage() string { return strings.ReplaceAll(p.Name, "-", "") }
