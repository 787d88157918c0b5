package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
)

// Upstream is a Terraform provider's Go module.
type Upstream struct {
	Module, Version string
	// Host, Org, Name and Major are the parts of a path such as github.com/acme/terraform-provider-acme/v3.
	// They are empty for a path of another form.
	Host, Org, Name, Major string
	// SDK and Framework make the provider's two halves. At least one is set.
	SDK, Framework *Constructor
	// Unlinked lists the constructors of a half that is not linked, since their arguments are not understood.
	Unlinked []string

	folder  string
	isLocal bool
}

// Halves lists the constructors that are linked.
func (u *Upstream) Halves() []*Constructor {
	return slices.DeleteFunc([]*Constructor{u.SDK, u.Framework}, func(c *Constructor) bool { return c == nil })
}

// NeedsShim reports whether a constructor is in an internal package. Only a module whose path is inside the
// upstream's may import that.
func (u *Upstream) NeedsShim() bool {
	return slices.ContainsFunc(u.Halves(), (*Constructor).isInternal)
}

// ShimModule is the path of such a module.
func (u *Upstream) ShimModule() string { return u.Module + "/trestleshim" }

func findUpstream(ctx context.Context, given string) (u *Upstream, err error) {
	if modfile.IsDirectoryPath(given) {
		u, err = inFolder(given)
	} else {
		u, err = download(ctx, given)
	}
	if err != nil {
		return nil, err
	}
	prefix, major, _ := module.SplitPathVersion(u.Module)
	if name, named := strings.CutPrefix(path.Base(prefix), "terraform-provider-"); named {
		u.Name = name
		if parts := strings.Split(prefix, "/"); len(parts) == 3 {
			u.Host, u.Org, u.Major = parts[0], parts[1], strings.TrimPrefix(major, "/")
		}
	}
	return u, u.chooseConstructors()
}

func inFolder(folder string) (*Upstream, error) {
	text, err := os.ReadFile(filepath.Join(folder, "go.mod"))
	if err != nil {
		return nil, fmt.Errorf("the upstream folder is no Go module: %w", err)
	}
	u := &Upstream{Module: modfile.ModulePath(text), isLocal: true}
	if err := module.CheckImportPath(u.Module); err != nil {
		return nil, fmt.Errorf("the upstream's go.mod: %w", err)
	}
	_, major, _ := module.SplitPathVersion(u.Module)
	u.Version = cmp.Or(module.PathMajorPrefix(major), "v0") + ".0.0"
	u.folder, err = filepath.Abs(folder)
	return u, err
}

func download(ctx context.Context, given string) (*Upstream, error) {
	modulePath, version, _ := strings.Cut(given, "@")
	if err := module.CheckPath(modulePath); err != nil {
		return nil, fmt.Errorf("--upstream takes a Go module's path, or a folder that starts with ./ or /: %w", err)
	}
	// In a folder of its own, the go command changes no go.mod.
	scratch, err := os.MkdirTemp("", "trestle-new-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output, err := gomod.Go(ctx, scratch, "mod", "download", "-json", modulePath+"@"+cmp.Or(version, "latest"))
	var found struct{ Version, Dir, Error string }
	if notJSON := json.Unmarshal(output, &found); found.Error != "" {
		return nil, fmt.Errorf("downloading the upstream module: %s", found.Error)
	} else if err != nil || notJSON != nil {
		return nil, errors.Join(err, notJSON)
	}
	return &Upstream{Module: modulePath, Version: found.Version, folder: found.Dir}, nil
}

// chooseConstructors takes the likeliest constructor of each half.
func (u *Upstream) chooseConstructors() error {
	found, err := findConstructors(os.DirFS(u.folder), u.Module)
	if err != nil {
		return err
	}
	slices.SortStableFunc(found, func(a, b *Constructor) int { return cmp.Compare(a.oddness(), b.oddness()) })
	half := func(c *Constructor) **Constructor {
		if c.IsSDK {
			return &u.SDK
		}
		return &u.Framework
	}
	for _, c := range found {
		if *half(c) == nil && c.Call != "" {
			*half(c) = c
		}
	}
	for _, c := range found {
		if *half(c) == nil {
			u.Unlinked = append(u.Unlinked, c.String())
		}
	}
	switch {
	case len(u.Halves()) > 0:
		return nil
	case len(u.Unlinked) > 0:
		return fmt.Errorf("the provider is made by %s, whose arguments only you can give; write the package as docs/bridging.md shows",
			strings.Join(u.Unlinked, " or "))
	}
	return fmt.Errorf("%s %s has no exported function that returns an SDKv2 or Plugin Framework provider. If its releases are "+
		"later than that, Go does not see their tags: give a commit, as in %[1]s@main", u.Module, u.Version)
}
