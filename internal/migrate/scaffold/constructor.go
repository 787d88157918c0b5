package scaffold

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	sdkProvider       = "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	frameworkProvider = "github.com/hashicorp/terraform-plugin-framework/provider"
)

// Constructor is an exported function of the upstream module that returns a provider.
type Constructor struct {
	Package, Function string
	// IsSDK is false for the Plugin Framework.
	IsSDK bool
	// Call is the text that follows the function's name to get the provider, such as "(version)()". It is empty if
	// the function takes anything but a version and a context, or returns an error too.
	Call string
}

func (c *Constructor) String() string { return c.Package + "." + c.Function }

// TakesContext reports whether Call uses package context.
func (c *Constructor) TakesContext() bool { return strings.Contains(c.Call, "context.") }

func (c *Constructor) isInternal() bool { return strings.Contains(c.Package+"/", "/internal/") }

// oddness is lowest for the function that is likeliest to make the real provider.
func (c *Constructor) oddness() int {
	oddness := strings.Count(c.Package, "/")
	if !slices.Contains([]string{"Provider", "New", "NewProvider"}, c.Function) {
		oddness += 100
	}
	return oddness
}

// findConstructors reads a module's packages, without those for tests, tools and examples.
func findConstructors(source fs.FS, modulePath string) (found []*Constructor, _ error) {
	passedOver := []string{"vendor", "testdata", "test", "tests", "testing", "acctest", "acceptance", "examples", "tools"}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (slices.Contains(passedOver, entry.Name()) || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		// A file that does not parse is not built either, or the compiler will say so.
		if file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution); err == nil && file.Name.Name != "main" {
			found = append(found, constructorsIn(file, path.Join(modulePath, path.Dir(name)))...)
		}
		return nil
	})
	return found, err
}

func constructorsIn(file *ast.File, importPath string) (found []*Constructor) {
	// isSDK maps the file's spelling of each type of provider to its kind.
	isSDK := map[string]bool{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch imported {
		case sdkProvider:
			isSDK["*"+name+".Provider"] = true
		case frameworkProvider:
			isSDK[name+".Provider"] = false
		}
	}
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Recv != nil || !function.Name.IsExported() || function.Type.Results.NumFields() == 0 {
			continue
		}
		result, isFactory := strings.CutPrefix(types.ExprString(function.Type.Results.List[0].Type), "func() ")
		sdk, isProvider := isSDK[result]
		if !isProvider {
			continue
		}
		c := &Constructor{Package: importPath, Function: function.Name.Name, IsSDK: sdk, Call: call(function.Type)}
		if isFactory && c.Call != "" {
			c.Call += "()"
		}
		found = append(found, c)
	}
	return found
}

// call returns the arguments for a function in their brackets, or "" if they are not understood.
func call(function *ast.FuncType) string {
	if function.Results.NumFields() != 1 {
		return ""
	}
	var arguments []string
	for _, parameter := range function.Params.List {
		_, isVariadic := parameter.Type.(*ast.Ellipsis)
		switch spelled := types.ExprString(parameter.Type); {
		case isVariadic:
		case spelled == "context.Context" && len(parameter.Names) <= 1:
			arguments = append(arguments, "context.Background()")
		case spelled == "string" && len(parameter.Names) == 1 && strings.Contains(strings.ToLower(parameter.Names[0].Name), "version"):
			arguments = append(arguments, "version")
		default:
			return ""
		}
	}
	return "(" + strings.Join(arguments, ", ") + ")"
}
