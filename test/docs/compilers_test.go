//go:build sdks || ports

package docs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// compileExamples gives every example to its language's compiler, with the package's SDK.
func compileExamples(t *testing.T, spec *schema.PackageSpec) {
	pkg, diagnostics, err := schema.BindSpec(*spec, schema.NewNullLoader(), schema.ValidationOptions{})
	require.NoError(t, err)
	require.False(t, diagnostics.HasErrors(), "%v", diagnostics)
	t.Run("typescript", func(t *testing.T) { checkTypeScript(t, pkg, examplesOf(t, spec, "typescript")) })
	t.Run("python", func(t *testing.T) { checkPython(t, examplesOf(t, spec, "python")) })
	t.Run("go", func(t *testing.T) { checkGo(t, pkg, examplesOf(t, spec, "go")) })
}

// examplesOf returns a language's examples, by a name that can be a file's.
func examplesOf(t *testing.T, spec *schema.PackageSpec, language string) map[string]string {
	examples := map[string]string{}
	docs.EditDescriptions(spec, func(description string, at docs.Place) string {
		for _, code := range codeBlocks(description, language) {
			examples[fmt.Sprint(at.Owner[strings.LastIndex(at.Owner, ":")+1:], "_", len(examples))] = code
		}
		return description
	})
	require.NotEmpty(t, examples)
	t.Logf("%d examples", len(examples))
	return examples
}

func checkTypeScript(t *testing.T, pkg *schema.Package, examples map[string]string) {
	folder := t.TempDir()
	files, err := nodejs.GeneratePackage("test", pkg, nil, nil, false, nil)
	require.NoError(t, err)
	for name, contents := range files {
		writeFile(t, filepath.Join(folder, name), string(contents))
	}
	for name, code := range examples {
		writeFile(t, filepath.Join(folder, "examples", name+".ts"), code)
	}
	// These are the settings of a new Pulumi project that bear on what compiles.
	writeFile(t, filepath.Join(folder, "tsconfig.json"), fmt.Sprintf(`{"include": ["examples"], "compilerOptions": {
		"strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2020", "module": "commonjs", "moduleResolution": "node",
		"baseUrl": ".", "paths": {"@pulumi/%s": ["index.ts"]}}}`, pkg.Name))
	runIn(t, folder, livetest.Tool(t, "npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	runIn(t, folder, "node_modules/.bin/tsc")
}

func checkPython(t *testing.T, examples map[string]string) {
	folder := t.TempDir()
	for name, code := range examples {
		writeFile(t, filepath.Join(folder, name+".py"), code)
	}
	runIn(t, folder, livetest.Tool(t, "python3"), "-W", "error", "-m", "compileall", "-q", ".")
}

func checkGo(t *testing.T, pkg *schema.Package, examples map[string]string) {
	folder := t.TempDir()
	files, err := gogen.GeneratePackage("test", pkg, nil)
	require.NoError(t, err)
	for name, contents := range files {
		writeFile(t, filepath.Join(folder, name), string(contents))
	}
	for name, code := range examples {
		// One package compiles much faster than a command for each, so each example's functions get names of their own.
		code = strings.Replace(code, "package main", "package examples", 1)
		for _, function := range regexp.MustCompile(`(?m)^func (\w+)`).FindAllStringSubmatch(code, -1) {
			code = regexp.MustCompile(`\b`+function[1]+`\(`).ReplaceAllString(code, function[1]+name+"(")
		}
		writeFile(t, filepath.Join(folder, "examples", name+".go"), code)
	}
	imported := regexp.MustCompile(`"(\S+)/` + pkg.Name + `/internal"`).FindSubmatch(files[pkg.Name+"/provider.go"])
	require.NotNil(t, imported)
	// With Trestle's own requirements, the module shares its build cache.
	_, requirements, _ := strings.Cut(readFile(t, filepath.Join(livetest.Root(), "go.mod")), "\n")
	writeFile(t, filepath.Join(folder, "go.mod"), "module "+string(imported[1])+"\n"+requirements)
	writeFile(t, filepath.Join(folder, "go.sum"), readFile(t, filepath.Join(livetest.Root(), "go.sum")))
	runIn(t, folder, "go", "build", "-mod=mod", "./examples")
}
