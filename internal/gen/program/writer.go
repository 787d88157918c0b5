// Package program writes Pulumi programs. A Builder puts a program together in PCL, Pulumi's own intermediate language,
// from Terraform values or from HCL, and gives every name and list its Pulumi form by the compiled shape. A Writer
// then checks the PCL against the packages' schemas, and has Pulumi's generators write it in each language.
//
// The package links those generators, so a linked provider's binary must not import it.
package program

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"strings"

	"github.com/blang/semver"
	"github.com/hashicorp/hcl/v2"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/syntax"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Language is a language of Pulumi programs, by the name that it has on a Markdown code fence.
type Language string

// The languages whose generators build against the Pulumi release that Trestle uses. Those of C# and Java do not.
const (
	TypeScript Language = "typescript"
	Python     Language = "python"
	Go         Language = "go"
	YAML       Language = "yaml"
)

// Languages lists every Language, in the order in which docs show them.
var Languages = []Language{TypeScript, Python, Go, YAML}

var generators = map[Language]struct {
	// prepare works round the generator's known faults. It edits the program, and returns what edits the result.
	prepare  func(w *Writer, bound *pcl.Program, source string) (finish func(string) (string, error), err error)
	generate func(*pcl.Program) (map[string][]byte, hcl.Diagnostics, error)
	file     string
}{
	TypeScript: {(*Writer).prepareTypeScript, nodejs.GenerateProgram, "index.ts"},
	Python:     {(*Writer).preparePython, python.GenerateProgram, "__main__.py"},
	Go:         {(*Writer).prepareGo, gogen.GenerateProgram, "main.go"},
	YAML:       {(*Writer).prepareYAML, generateYAML, "Main.yaml"},
}

// Writer writes programs that use a fixed set of packages. It loads no plugin. It is not safe for concurrent use,
// because Pulumi's generators change the packages that they read.
type Writer struct {
	packages loader
	cache    *pcl.PackageCache
	// functions holds the packages' functions by functionKey, and goLibraries the stubs that every Go program shares.
	functions   map[string]*pschema.Function
	goLibraries map[string]*types.Package
}

// NewWriter binds the schemas, which is the one step whose time grows with the size of a package.
func NewWriter(specs ...pschema.PackageSpec) (*Writer, error) {
	w := &Writer{
		packages: loader{}, cache: pcl.NewPackageCache(),
		functions: map[string]*pschema.Function{}, goLibraries: map[string]*types.Package{},
	}
	for _, spec := range specs {
		pkg, diagnostics, err := pschema.BindSpec(withoutRootPackageName(spec), w.packages, pschema.ValidationOptions{})
		if err == nil && diagnostics.HasErrors() {
			err = diagnostics
		}
		if err != nil {
			return nil, fmt.Errorf("the schema of %s does not bind: %w", spec.Name, err)
		}
		w.packages[spec.Name] = pkg
		for _, function := range pkg.Functions {
			w.functions[functionKey(function.Token)] = function
		}
	}
	return w, nil
}

// Write returns a PCL program in a language. The program must bind strictly, and a generator's warning is an error.
func (w *Writer) Write(source string, language Language) (text string, err error) {
	// Pulumi's binder and generators panic on some of what they do not support.
	defer func() {
		if cause := recover(); cause != nil {
			err = &Refusal{Reason: "Pulumi's generator fails", Detail: firstLine(fmt.Sprint(cause))}
		}
	}()
	generator, known := generators[language]
	if !known {
		return "", fmt.Errorf("there is no generator for the language %q", language)
	}
	// A generator rewrites the program that it is given, so each gets one of its own.
	bound, err := w.bind(source)
	if err == nil && needsOutputCalls(bound, language) {
		bound, err = w.bind(source, pcl.PreferOutputVersionedInvokes)
	}
	if err != nil {
		return "", refusal("it does not fit the package's schema", err)
	}
	visit(bound, inlineTexts)
	finish, err := generator.prepare(w, bound, source)
	if err != nil {
		return "", err
	}
	files, diagnostics, err := generator.generate(bound)
	if len(diagnostics) > 0 {
		err = diagnostics
	}
	if err != nil {
		return "", refusal("Pulumi's generator cannot write it", err)
	}
	text = string(files[generator.file])
	if err := checkCallbacks(text, source); err != nil {
		return "", err
	}
	return finish(text)
}

func (w *Writer) bind(source string, options ...pcl.BindOption) (*pcl.Program, error) {
	parser := syntax.NewParser()
	if err := parser.ParseFile(strings.NewReader(source), "main.pp"); err != nil {
		return nil, err
	}
	if parser.Diagnostics.HasErrors() {
		return nil, parser.Diagnostics
	}
	bound, diagnostics, err := pcl.BindProgram(parser.Files, w.packages, append(options, pcl.Cache(w.cache))...)
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == hcl.DiagError {
			return nil, hcl.Diagnostics{diagnostic}
		}
	}
	return bound, err
}

// Refusal says why a program cannot be written.
type Refusal struct {
	// Reason is the kind of fault, in words that are the same for every program that has it.
	Reason string
	// Detail names the place or the thing at fault.
	Detail string
}

func (r *Refusal) Error() string {
	if r.Detail == "" {
		return r.Reason
	}
	return r.Reason + ": " + r.Detail
}

func refusal(reason string, cause error) *Refusal {
	detail := cause.Error()
	if diagnostics, ok := errors.AsType[hcl.Diagnostics](cause); ok {
		detail = strings.TrimSuffix(diagnostics[0].Summary+": "+diagnostics[0].Detail, ": ")
	}
	return &Refusal{Reason: reason, Detail: firstLine(detail)}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// loader gives the binder the Writer's own packages, by name.
type loader map[string]*pschema.Package

func (l loader) LoadPackage(name string, _ *semver.Version) (*pschema.Package, error) {
	if l[name] == nil {
		return nil, fmt.Errorf("it refers to the package %s, which is not at hand", name)
	}
	return l[name], nil
}

func (l loader) LoadPackageV2(_ context.Context, descriptor *pschema.PackageDescriptor) (*pschema.Package, error) {
	return l.LoadPackage(descriptor.PackageName(), nil)
}
