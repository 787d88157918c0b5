package adopt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// project is a Pulumi project, first in memory and then on disk.
type project struct {
	Options
	cli      pulumicli.CLI
	packages []*installed
	// narrowed names the packages that have only the types in use.
	narrowed  []string
	locks     registry.Locks
	converted *Converted
	files     program.Files
	printing  sync.Mutex
}

// generate makes the project's files and the stack's contents, and writes nothing.
func (p *project) generate(ctx context.Context, config *tfconfig.Config, state *tfstate.State) (err error) {
	h := anyprovider.NewHost(filepath.Join(p.Folder, registry.LockFileName), p.Language == program.Go, p.log)
	defer h.Close()
	p.locks = registry.Locks{}
	if err := p.install(ctx, h, state); err != nil {
		return err
	}
	estate := Estate{
		State: state, Config: config, Project: p.Project, Stack: p.stackName(), Language: p.Language,
		Packages: map[string]*Package{}, Settings: p.Settings, Ask: p.Ask, Progress: p.progress,
	}
	var schemas []pschema.PackageSpec
	for _, pkg := range p.packages {
		estate.Packages[pkg.args[0]], schemas = pkg.Package, append(schemas, pkg.schema)
	}
	if p.converted, err = Convert(ctx, estate); err != nil {
		return err
	}
	h.Close()
	for _, name := range p.narrowed {
		p.converted.Notes[name] = append(p.converted.Notes[name], "the SDK has only the types in use, so that it compiles quickly; "+
			"for others, extend --include in Pulumi.yaml and run `pulumi install`")
	}

	p.progress("Writing the program")
	if p.files, err = program.Project(p.Project, p.converted.Program, p.Language, schemas...); err != nil {
		return fmt.Errorf("the program cannot be written in %s: %w", p.Language, err)
	}
	p.files[registry.LockFileName] = p.locks.Bytes()
	if p.files[record.FileName(p.stackName())], err = p.converted.Record.Bytes(); err != nil {
		return err
	}
	p.files["Pulumi.yaml"], err = p.manifest()
	return err
}

// manifest returns Pulumi.yaml, with each package as `pulumi package add` would declare it.
func (p *project) manifest() ([]byte, error) {
	manifest := workspace.Project{Name: tokens.PackageName(p.Project), Runtime: p.Language.Runtime()}
	for _, pkg := range p.packages {
		plugin := pkg.Plugin
		manifest.AddPackage(pkg.Name, workspace.PackageSpec{
			Source: plugin.Name, Version: plugin.Version.String(), Parameters: pkg.args, PluginDownloadURL: plugin.DownloadURL,
		})
	}
	return encoding.YAML.Marshal(manifest)
}

// create writes the project and makes its stack. If that fails, it takes away what it has made.
func (p *project) create(ctx context.Context) (err error) {
	made := firstMissing(p.Out)
	hasStack := false
	defer func() {
		if err != nil {
			err = errors.Join(err, p.undo(context.WithoutCancel(ctx), made, hasStack))
		}
	}()
	for name, contents := range p.files {
		file := filepath.Join(p.Out, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, contents, 0o644); err != nil {
			return err
		}
	}
	if err := p.ensurePlugin(ctx); err != nil {
		return err
	}
	p.progress("Creating the stack " + p.Stack)
	initialize := []string{"stack", "init"}
	if p.SecretsProvider != "" {
		initialize = append(initialize, "--secrets-provider="+p.SecretsProvider)
	}
	// If this were interrupted, no one could tell whether the stack is the one that it made.
	if _, err := p.cli.OnStack(context.WithoutCancel(ctx), nil, initialize...); err != nil {
		return err
	}
	hasStack = true
	if err := p.configure(ctx); err != nil {
		return err
	}
	p.progress("Storing the state")
	return p.cli.Import(ctx, p.converted.Resources)
}

// firstMissing returns the outermost folder on a path that does not exist yet, or "" if all do.
func firstMissing(dir string) (missing string) {
	for dir = filepath.Clean(dir); dir != missing; missing, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return missing
}

func (p *project) undo(ctx context.Context, made string, hasStack bool) error {
	if hasStack {
		if _, err := p.cli.OnStack(ctx, nil, "stack", "rm", "--yes", "--force"); err != nil {
			return fmt.Errorf("the unfinished stack could not be removed; run `pulumi stack rm --force %s` in %s, which leaves "+
				"the objects alone, and then delete that folder: %w", p.Stack, p.Out, err)
		}
	}
	if made != "" {
		return os.RemoveAll(made)
	}
	// The folder was there, and empty.
	entries, err := os.ReadDir(p.Out)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(p.Out, entry.Name())))
	}
	return err
}

// configure sets the stack's configuration.
func (p *project) configure(ctx context.Context) error {
	type entry struct {
		Value  string `json:"value"`
		Object any    `json:"objectValue,omitempty"`
	}
	config, plain := p.converted.StackConfig, map[resource.PropertyKey]entry{}
	if len(config) > 0 {
		p.progress("Setting its configuration")
	}
	step := steps{total: len(config), progress: p.progress, reported: time.Now()}
	for _, key := range config.StableKeys() {
		step.next()
		v := marshal.Plain(config[key])
		text, isText := v.V.(string)
		if !isText {
			encoded, err := json.Marshal(v.Mappable())
			if err != nil {
				return err
			}
			text = string(encoded)
		}
		switch {
		case config[key].IsSecret():
			if err := p.cli.SetSecret(ctx, string(key), text); err != nil {
				return err
			}
		case v.IsObject() || v.IsArray():
			plain[key] = entry{text, v.Mappable()}
		default:
			plain[key] = entry{Value: text}
		}
	}
	if len(plain) == 0 {
		return nil
	}
	all, err := json.Marshal(plain)
	if err == nil {
		_, err = p.cli.OnStack(ctx, nil, "config", "set-all", "--json", string(all))
	}
	return err
}
