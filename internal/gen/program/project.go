package program

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/packages"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"golang.org/x/mod/modfile"
	"gopkg.in/yaml.v3"
)

// sdkTool is what an SDK's files say has written them. `pulumi install` writes them again under this name.
const sdkTool = "pulumi-language-"

// Files holds the contents of a project's files, by their paths with slashes.
type Files map[string][]byte

// Runtime returns what Pulumi.yaml says to run a program with.
func (l Language) Runtime() workspace.ProjectRuntimeInfo {
	switch l {
	case TypeScript:
		return workspace.NewProjectRuntimeInfo("nodejs", nil)
	case Python:
		return workspace.NewProjectRuntimeInfo("python", map[string]any{"toolchain": "pip", "virtualenv": "venv"})
	}
	return workspace.NewProjectRuntimeInfo(string(l), nil)
}

// Project returns every file of a project but Pulumi.yaml: a PCL program in a language, the SDKs of its parameterised
// packages where `pulumi package add` would put them, and the language's own manifest. No language host is needed.
func Project(name, source string, language Language, specs ...pschema.PackageSpec) (Files, error) {
	writer, err := NewWriter(specs...)
	if err != nil {
		return nil, err
	}
	text, err := writer.Write(source, language)
	if err != nil {
		return nil, err
	}
	if language == YAML {
		text = tidyYAML(text)
	}
	files := Files{generators[language].file: []byte(text)}
	bound := make([]*pschema.Package, len(specs))
	for i, spec := range specs {
		// The Writer has changed its own copy, which it has shown to bind.
		if bound[i], _, err = pschema.BindSpec(spec, loader{}, pschema.ValidationOptions{}); err == nil {
			err = files.addSDK(bound[i], language)
		}
		if err != nil {
			return nil, fmt.Errorf("generating the SDK of %s: %w", spec.Name, err)
		}
	}
	switch language {
	case TypeScript:
		err = files.addNodeManifest(name, bound)
	case Python:
		files.addPythonManifest(bound)
	case Go:
		err = files.addGoManifest(name, bound)
	}
	return files, err
}

var yamlEntry = regexp.MustCompile(`^  \w`)

// tidyYAML puts an empty line before each section and resource, and gives the settings the heading that is not
// deprecated.
func tidyYAML(text string) string {
	if rest, found := strings.CutPrefix(text, "configuration:\n"); found {
		text = "config:\n" + rest
	}
	var out strings.Builder
	inResources, isFirst := false, true
	for line := range strings.Lines(text) {
		// The lines of a text are indented further than any of these.
		isSection := line[0] != ' ' && line != "\n"
		if isSection && out.Len() > 0 || inResources && !isFirst && yamlEntry.MatchString(line) {
			out.WriteString("\n")
		}
		if isFirst = isSection; isSection {
			inResources = line == "resources:\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

func sdkFolder(pkg *pschema.Package) string { return path.Join("sdks", pkg.Name) }

func (f Files) addSDK(pkg *pschema.Package, language Language) (err error) {
	var generated Files
	switch runtime := language.Runtime(); language {
	case TypeScript:
		generated, err = nodejs.GeneratePackage(sdkTool+runtime.Name(), pkg, nil, nil, true, nil)
	case Python:
		generated, err = python.GeneratePackage(sdkTool+runtime.Name(), pkg, nil, nil)
	case Go:
		generated, err = gogen.GeneratePackage(sdkTool+runtime.Name(), pkg, nil)
	case YAML:
		generated, err = yamlSDK(pkg)
	}
	for name, contents := range generated {
		f[path.Join(sdkFolder(pkg), name)] = contents
	}
	return err
}

// yamlSDK returns the one file that tells a YAML program which plugin serves a package, and with what parameter.
func yamlSDK(pkg *pschema.Package) (Files, error) {
	plugin := pkg.Parameterization.BasePlugin
	declared := packages.PackageDecl{
		PackageDeclarationVersion: 1, Name: plugin.Name, Version: plugin.Version.String(), DownloadURL: pkg.PluginDownloadURL,
		Parameterization: &packages.ParameterizationDecl{Name: pkg.Name, Version: pkg.Version.String()},
	}
	declared.Parameterization.SetValue(pkg.Parameterization.Parameter)
	text, err := yaml.Marshal(declared)
	return Files{fmt.Sprintf("%s-%s.yaml", pkg.Name, pkg.Version): text}, err
}

const tsconfig = `{
  "compilerOptions": {
    "strict": true,
    "outDir": "bin",
    "target": "es2022",
    "module": "nodenext",
    "sourceMap": true,
    "skipLibCheck": true
  },
  "files": ["index.ts"]
}
`

func (f Files) addNodeManifest(name string, sdks []*pschema.Package) error {
	manifest := struct {
		Name            string            `json:"name"`
		Private         bool              `json:"private"`
		Main            string            `json:"main"`
		Dependencies    map[string]string `json:"dependencies"`
		DevDependencies map[string]string `json:"devDependencies"`
	}{
		Name: strings.ToLower(name), Private: true, Main: "index.ts",
		Dependencies:    map[string]string{"@pulumi/pulumi": "^3.0.0"},
		DevDependencies: map[string]string{"@types/node": "^22.0.0", "typescript": "^5.0.0"},
	}
	for _, pkg := range sdks {
		manifest.Dependencies["@pulumi/"+pkg.Name] = "file:" + sdkFolder(pkg)
	}
	text, err := json.MarshalIndent(manifest, "", "  ")
	f["package.json"], f["tsconfig.json"], f[".gitignore"] = append(text, '\n'), []byte(tsconfig), []byte("/bin/\nnode_modules/\n")
	return err
}

func (f Files) addPythonManifest(sdks []*pschema.Package) {
	requirements := "pulumi>=3.0.0,<4.0.0\n"
	for _, pkg := range sdks {
		requirements += sdkFolder(pkg) + "\n"
	}
	f["requirements.txt"], f[".gitignore"] = []byte(requirements), []byte("__pycache__/\n/venv/\n")
}

func (f Files) addGoManifest(name string, sdks []*pschema.Package) error {
	var text strings.Builder
	fmt.Fprintf(&text, "module %s\n\ngo 1.25\n\nrequire (\ngithub.com/pulumi/pulumi/sdk/v3 v%s\n", name, sdk.Version)
	var replacements string
	for _, pkg := range sdks {
		module := modfile.ModulePath(f[path.Join(sdkFolder(pkg), "go.mod")])
		fmt.Fprintf(&text, "%s v%s\n", module, pkg.Version)
		replacements += fmt.Sprintf("%s => ./%s\n", module, sdkFolder(pkg))
	}
	fmt.Fprintf(&text, ")\n\nreplace (\n%s)\n", replacements)
	parsed, err := modfile.Parse("go.mod", []byte(text.String()), nil)
	if err != nil {
		return err
	}
	parsed.SortBlocks()
	f["go.mod"], err = parsed.Format()
	return err
}
