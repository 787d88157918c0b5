// Package tfconfig reads what adoption needs from a Terraform folder and its state does not hold: the providers'
// settings, each resource's lifecycle, which arguments were written, and where their values come from. It only reads,
// and it runs no provider.
package tfconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/textfile"
)

// Config is a root module, with the modules that it calls. These are read when they are first needed.
// It is not safe for concurrent use.
type Config struct {
	dir, workspace string
	root           *module
	sources        map[string]*source
	// given holds what the user has given for each variable of the root module.
	given  map[string]givenValue
	unread map[string][]unreadValue
	// objects holds the state's objects, by the address of their block.
	objects map[string][]tfstate.Object
	// depth is the length of the chain that is being followed.
	depth int
}

// module is a source as one chain of module blocks calls it.
type module struct {
	*source
	config *Config
	path   []string
	parent *module
	// call is the module block in the parent.
	call     *block
	children map[string]*module
	values   map[string]cty.Value
	origins  map[string]*Origins
}

// Load reads a folder's root module, and the values of its variables.
func Load(dir string, variables Variables) (*Config, error) {
	c := &Config{dir: dir, sources: map[string]*source{}}
	var err error
	if c.root, err = c.open(dir); err != nil {
		return nil, err
	}
	if len(c.root.blocks) == 0 {
		return nil, fmt.Errorf("%s holds no Terraform configuration; give the folder that `tofu apply` is run in", dir)
	}
	selected, err := textfile.Read(c.dataPath("environment"), MaxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c.workspace = cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), defaultWorkspace)
	if c.given, err = variables.read(dir); err != nil {
		return nil, err
	}
	c.unread = variables.unread(dir)
	return c, variables.refuseUndeclared(c.root)
}

const defaultWorkspace = "default"

// UseState lets expressions refer to the resources and data sources in a state.
func (c *Config) UseState(state *tfstate.State) {
	c.objects = map[string][]tfstate.Object{}
	for _, object := range state.Objects() {
		address := object.Address.Block()
		c.objects[address] = append(c.objects[address], object)
	}
}

// StatePath returns where the selected workspace keeps its local state. It is an error if the backend is another.
func (c *Config) StatePath() (string, error) {
	path, workspaces := "terraform.tfstate", "terraform.tfstate.d"
	if backend := c.root.backend; backend != nil {
		if kind := strings.Join(backend.Labels, ""); kind != "local" {
			return "", errorAt(backend.DefRange, "the state is in the backend %q; run `tofu state pull | trestle adopt --state - ...`", cmp.Or(kind, "cloud"))
		}
		path = cmp.Or(constantText(argument(backend.Body, "path")), path)
		workspaces = cmp.Or(constantText(argument(backend.Body, "workspace_dir")), workspaces)
	}
	if c.workspace != defaultWorkspace {
		path = filepath.Join(workspaces, c.workspace, "terraform.tfstate")
	}
	return c.inFolder(path), nil
}

// HasFile reports whether a text is the path of a file in the folder.
func (c *Config) HasFile(text string) bool {
	if folder, err := filepath.Abs(c.dir); err == nil && filepath.IsAbs(text) && !strings.HasPrefix(text, folder+string(filepath.Separator)) {
		return false
	}
	stat, err := os.Stat(c.inFolder(text))
	return err == nil && stat.Mode().IsRegular()
}

// inFolder resolves a path as Terraform does, which runs in the folder.
func (c *Config) inFolder(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

// dataPath returns the path of a file that `tofu init` keeps.
func (c *Config) dataPath(name string) string {
	return c.inFolder(filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), name))
}

func (c *Config) open(dir string) (m *module, err error) {
	if c.sources[dir] == nil {
		if c.sources[dir], err = readSource(dir); err != nil {
			return nil, err
		}
	}
	return &module{
		source: c.sources[dir], config: c,
		children: map[string]*module{}, values: map[string]cty.Value{}, origins: map[string]*Origins{},
	}, nil
}

// module returns the module that some module blocks lead to, or nil if one of them is no longer there.
func (c *Config) module(path []string) (m *module, err error) {
	for m = c.root; m != nil && len(path) > 0; path = path[1:] {
		if m, err = m.child(path[0]); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *module) child(name string) (*module, error) {
	call := m.blocks["module."+name]
	if call == nil || m.children[name] != nil {
		return m.children[name], nil
	}
	path := append(slices.Clip(m.path), name)
	var dir string
	var err error
	if from := constantText(call.argument("source")); strings.HasPrefix(from, "./") || strings.HasPrefix(from, "../") {
		dir = filepath.Join(m.dir, from)
	} else if dir, err = m.config.installed(path); err != nil {
		return nil, errorAt(call.place, "%w", err)
	}
	child, err := m.config.open(dir)
	if err != nil {
		return nil, errorAt(call.place, "reading module.%s: %w", name, err)
	}
	child.path, child.parent, child.call = path, m, call
	m.children[name] = child
	return child, nil
}

// installed returns the folder into which `tofu init` has downloaded a module.
func (c *Config) installed(path []string) (string, error) {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	file := c.dataPath(filepath.Join("modules", "modules.json"))
	text, err := textfile.Read(file, MaxFileBytes)
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	for _, entry := range manifest.Modules {
		if entry.Key == strings.Join(path, ".") {
			return c.inFolder(filepath.FromSlash(entry.Dir)), nil
		}
	}
	return "", fmt.Errorf("the module %s is not installed; run `tofu init` first", strings.Join(path, "."))
}
