package tfgen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// sdk is one language's SDK, to be written to a folder.
type sdk struct {
	language, name string
	// tool is the generator's name, which stands in the header of each file.
	tool       string
	provider   *info.Provider
	schemaJSON []byte
	// pkg is the bound schema. It is nil if the schema refers to another package.
	pkg              *schema.Package
	folder, overlays string
}

// write changes nothing in the folder unless the whole SDK could be generated.
func (s sdk) write() error {
	overlay, root := s.overlay()
	extra := map[string][]byte{}
	if err := readOverlay(cmp.Or(s.overlays, filepath.Join(s.folder, root)), ".", overlay, extra); err != nil {
		return err
	}
	files, err := s.generate(extra)
	if err != nil {
		return fmt.Errorf("generating the %s SDK: %w", s.language, err)
	}
	for name, contents := range extra {
		files[path.Join(root, name)] = contents
	}
	// Stale files go first: where file names ignore case, one of them may be the same file as a new one.
	if err := s.removeStale(files); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeFiles(s.folder, files)
}

func (s sdk) generate(extra map[string][]byte) (files map[string][]byte, err error) {
	// Pulumi's generators panic on what they cannot write, such as an overlay with the name of a generated file.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	switch {
	case s.pkg == nil || s.language == "dotnet" || s.language == "java":
		return s.generateWithCLI(extra)
	case s.language == "nodejs":
		return nodejs.GeneratePackage(s.tool, s.pkg, extra, nil, false, nil)
	case s.language == "python":
		return python.GeneratePackage(s.tool, s.pkg, extra, nil)
	}
	files, err = generateGo(s.tool, s.pkg)
	for name := range extra {
		if files[name] != nil {
			return nil, fmt.Errorf("the overlay %s has the name of a generated file", name)
		}
	}
	return files, err
}

// generateWithCLI runs "pulumi package gen-sdk" in a scratch folder, since that command empties its output folder.
func (s sdk) generateWithCLI(extra map[string][]byte) (map[string][]byte, error) {
	cli, err := exec.LookPath("pulumi")
	if err != nil {
		return nil, fmt.Errorf("it needs the Pulumi CLI and pulumi-language-%s: %w", s.language, err)
	}
	scratch, err := os.MkdirTemp("", "tfgen")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	inputs := map[string][]byte{"schema.json": s.schemaJSON}
	for name, contents := range extra {
		inputs[path.Join("overlays", s.language, name)] = contents
	}
	if err := writeFiles(scratch, inputs); err != nil {
		return nil, err
	}
	command := exec.Command(cli, "package", "gen-sdk", filepath.Join(scratch, "schema.json"), "--language", s.language, "--out", "sdk")
	if len(extra) > 0 {
		command.Args = append(command.Args, "--overlays", "overlays")
	}
	command.Dir = scratch
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("pulumi package gen-sdk, which needs pulumi-language-%s: %w\n%s", s.language, err, bytes.TrimSpace(output))
	}

	files, generated := map[string][]byte{}, os.DirFS(filepath.Join(scratch, "sdk", s.language))
	return files, fs.WalkDir(generated, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(generated, name)
		}
		return err
	})
}

// overlay returns the language's overlay, and the folder in the SDK where its paths start.
func (s sdk) overlay() (*info.Overlay, string) {
	switch p := s.provider; {
	case s.language == "nodejs" && p.JavaScript != nil:
		return p.JavaScript.Overlay, "."
	case s.language == "python" && p.Python != nil:
		return p.Python.Overlay, cmp.Or(p.Python.PackageName, python.PyPack("", s.name))
	case s.language == "go" && p.Golang != nil:
		return p.Golang.Overlay, "."
	case s.language == "dotnet" && p.CSharp != nil:
		return p.CSharp.Overlay, "."
	case s.language == "java" && p.Java != nil:
		return p.Java.Overlay, "."
	}
	return nil, "."
}

func readOverlay(root, module string, overlay *info.Overlay, files map[string][]byte) error {
	if overlay == nil {
		return nil
	}
	for _, file := range overlay.DestFiles {
		name := path.Join(module, file)
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the overlay %s is outside the SDK", name)
		}
		contents, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return fmt.Errorf("the overlay %s: %w", name, err)
		}
		files[name] = contents
	}
	for _, name := range slices.Sorted(maps.Keys(overlay.Modules)) {
		if err := readOverlay(root, path.Join(module, name), overlay.Modules[name], files); err != nil {
			return err
		}
	}
	return nil
}

// dependencyFolders hold other packages' SDKs, whose files have the same headers.
var dependencyFolders = []string{"node_modules", "site-packages", "vendor"}

// removeStale removes what an earlier run generated and this one did not. Such a file is known by its header.
func (s sdk) removeStale(current map[string][]byte) error {
	return fs.WalkDir(os.DirFS(s.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(dependencyFolders, entry.Name())) {
			return fs.SkipDir
		}
		if _, kept := current[name]; kept || !entry.Type().IsRegular() {
			return nil
		}
		file := filepath.Join(s.folder, name)
		header, err := readHeader(file)
		if strings.Contains(header, "generated by "+s.tool) || strings.Contains(header, "generated by pulumi-language-"+s.language) {
			return os.Remove(file)
		}
		return err
	})
}

func readHeader(name string) (string, error) {
	const headerSize = 256
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	header, err := io.ReadAll(io.LimitReader(file, headerSize))
	return string(header), errors.Join(err, file.Close())
}
