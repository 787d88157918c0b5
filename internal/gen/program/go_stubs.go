package program

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
)

// Stubs stand in for the packages that a Go program imports, so that its types can be checked without Go's tools or an
// SDK. They have what the generator's programs use. A program that uses anything else is refused.

// pulumiStub models Pulumi's inputs and outputs with generics. In[T] is an input of a T, and PtrIn[T] an optional one.
const pulumiStub = `
type Input interface{ ElementType() }
type In[T any] interface{ Input; Is(T) }
type PtrIn[T any] interface{ Input; IsPtr(T) }
type Output interface{ Input; ApplyT(any) Output }
type AnyOutput struct{ Output }
type Out[T any] struct{ Output }
func (Out[T]) Is(T)
func (Out[T]) IsPtr(T)
type PtrOut[T any] struct{ Output }
func (PtrOut[T]) IsPtr(T)
func (PtrOut[T]) Elem() Out[T]
type ID string
type IDOutput struct{ Out[string] }
func (IDOutput) ToIDOutput() IDOutput
func (IDOutput) ToStringOutput() StringOutput
type Array []Input
func (Array) ElementType()
func (Array) Is([]any)
type Map map[string]Input
func (Map) ElementType()
func (Map) Is(map[string]any)
type AssetOrArchive interface{ Input }
type Archive interface{ Input }
func NewFileAsset(string) AssetOrArchive
func NewStringAsset(string) AssetOrArchive
func NewFileArchive(string) Archive
func Any(any) AnyOutput
func All(...any) Out[[]any]
func ToSecret(any) Output
func Unsecret(Output) Output
func Sprintf(string, ...any) StringOutput
type Resource interface{ Input; ID() IDOutput }
type Option interface{ option() }
type CustomTimeouts struct{ Create, Update, Delete string }
func DependsOn([]Resource) Option
func Provider(Resource) Option
func Protect(bool) Option
func DeleteBeforeReplace(bool) Option
func IgnoreChanges([]string) Option
func Timeouts(*CustomTimeouts) Option
type Context struct{}
func (*Context) Export(string, Input)
func (*Context) Stack() string
func Run(func(*Context) error)
`

// primitiveStub is the part of pulumiStub for one primitive, given its name there and in Go.
const primitiveStub = `
type %[1]s %[2]s
func (%[1]s) ElementType()
func (%[1]s) Is(%[2]s)
func (%[1]s) IsPtr(%[2]s)
type %[1]sOutput = Out[%[2]s]
type %[1]sPtrOutput = PtrOut[%[2]s]
func %[1]sRef(%[2]s) *%[2]s
func %[1]sPtrFromPtr(*%[2]s) PtrIn[%[2]s]
func To%[1]sArray([]%[2]s) %[1]sArray
func To%[1]sMap(map[string]%[2]s) %[1]sMap
`

// collectionStub declares the array and the map of a type, given its names and the prefix for Pulumi's package.
const collectionStub = `
type %[1]sArray []%[3]sIn[%[2]s]
func (%[1]sArray) ElementType()
func (%[1]sArray) Is([]%[2]s)
type %[1]sArrayOutput = %[3]sOut[[]%[2]s]
type %[1]sMap map[string]%[3]sIn[%[2]s]
func (%[1]sMap) ElementType()
func (%[1]sMap) Is(map[string]%[2]s)
type %[1]sMapOutput = %[3]sOut[map[string]%[2]s]
`

const pulumiPath = "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

var goPrimitives = []struct{ name, goName string }{{"String", "string"}, {"Int", "int"}, {"Float64", "float64"}, {"Bool", "bool"}}

// libraryStub returns the stub of a package that is the same for every program.
func libraryStub(importPath string) (source string, found bool) {
	switch importPath {
	case pulumiPath:
		source = pulumiStub
		for _, p := range goPrimitives {
			source += fmt.Sprintf(primitiveStub, p.name, p.goName) + fmt.Sprintf(collectionStub, p.name, p.goName, "") +
				fmt.Sprintf(collectionStub, p.name+"Array", "[]"+p.goName, "") + fmt.Sprintf(collectionStub, p.name+"Map", "map[string]"+p.goName, "")
		}
		return source, true
	case pulumiPath + "/config":
		source = `import "` + pulumiPath + `"; type Config struct{}; func New(*pulumi.Context, string) *Config
			func (*Config) RequireSecretObject(string, any) pulumi.Output`
		for _, p := range goPrimitives {
			source += fmt.Sprintf("\nfunc (*Config) Get%[1]s(string) %[2]s; func (*Config) Require%[1]s(string) %[2]s"+
				"\nfunc (*Config) RequireSecret%[1]s(string) pulumi.Out[%[2]s]", strings.TrimPrefix(p.name, "String"), p.goName)
		}
		return source, true
	}
	source, found = map[string]string{
		"fmt":             "func Sprintf(string, ...any) string",
		"os":              "func ReadFile(string) ([]byte, error)",
		"strings":         "func Join([]string, string) string; func Split(string, string) []string",
		"encoding/json":   "func Marshal(any) ([]byte, error)",
		"encoding/hex":    "func EncodeToString([]byte) string",
		"encoding/base64": "var StdEncoding interface{ EncodeToString([]byte) string }",
		"crypto/sha1":     "func Sum([]byte) [20]byte",
		"crypto/sha256":   "func Sum256([]byte) [32]byte",
	}[importPath]
	return source, found
}

// stubImporter imports stubs. The libraries outlive one program, and the SDK's modules do not.
type stubImporter struct {
	libraries map[string]*types.Package
	sdk       *sdkStub
	modules   map[string]*types.Package
}

func (i *stubImporter) Import(importPath string) (*types.Package, error) {
	if pkg := i.libraries[importPath]; pkg != nil {
		return pkg, nil
	}
	if pkg := i.modules[importPath]; pkg != nil {
		return pkg, nil
	}
	source, isLibrary := libraryStub(importPath)
	cache := i.libraries
	if !isLibrary {
		source, cache = i.sdk.source(path.Base(importPath)), i.modules
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package "+strings.ReplaceAll(path.Base(importPath), "-", "")+";"+source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	// A fault in one declaration of a stub matters only to a program that uses it, which then fails to check.
	config := types.Config{Importer: i, IgnoreFuncBodies: true, Error: func(error) {}}
	cache[importPath], _ = config.Check(importPath, files, []*ast.File{file}, nil)
	return cache[importPath], nil
}

// sdkStub declares what one program may use of its packages' SDKs.
type sdkStub struct {
	// used holds every word of the program. Where an SDK may have renamed something, the generator's name is believed.
	used map[string]bool
	// modules holds the source of each Go package, by its name. The root modules are under the empty name.
	modules map[string]*strings.Builder
	// declared holds the Go name of each token, and taken the Go names of each module.
	declared map[string]string
	taken    map[[2]string]bool
}

var goWord = regexp.MustCompile(`\w+`)

func newSDKStub(program string) *sdkStub {
	s := &sdkStub{used: map[string]bool{}, modules: map[string]*strings.Builder{}, declared: map[string]string{}, taken: map[[2]string]bool{}}
	for _, word := range goWord.FindAllString(program, -1) {
		s.used[word] = true
	}
	return s
}

func (s *sdkStub) source(name string) string {
	module := s.modules[name]
	if module == nil {
		module = s.modules[""]
	}
	return fmt.Sprintf("import %q\n%v", pulumiPath, module)
}

// goName returns the Go package and the name for a token.
func goName(token string) (module, name string) {
	_, module, name = tokenname.Split(token)
	if strings.HasPrefix(token, "pulumi:providers:") {
		return "", "Provider"
	}
	if module == "index" {
		return "", gogen.Title(name)
	}
	return strings.ToLower(path.Base(module)), gogen.Title(name)
}

func (s *sdkStub) printf(module, format string, arguments ...any) {
	if s.modules[module] == nil {
		s.modules[module] = &strings.Builder{}
	}
	fmt.Fprintf(s.modules[module], format, arguments...)
}

// addResources takes the names of all the resources first, as an SDK gives a type of the same name a suffix.
func (s *sdkStub) addResources(resources []*pschema.Resource) {
	for _, resource := range resources {
		module, name := goName(resource.Token)
		s.taken[[2]string{module, name}] = true
	}
	for _, resource := range resources {
		if module, name := goName(resource.Token); s.declared["resource "+resource.Token] == "" {
			s.declared["resource "+resource.Token] = name
			s.printf(module, "type %[1]s struct{pulumi.Resource;%[2]s}\ntype %[1]sArgs struct{%[3]s}\n"+
				"func New%[1]s(*pulumi.Context, string, *%[1]sArgs, ...pulumi.Option) (*%[1]s, error)\n",
				name, s.fields(resource.Properties, s.output), s.fields(resource.InputProperties, s.input))
		}
	}
}

// addFunction returns the function's name in the SDK, which starts with Lookup if a resource has taken the one with Get.
func (s *sdkStub) addFunction(function *pschema.Function) string {
	module, name := goName(function.Token)
	if lookup := "Lookup" + strings.TrimPrefix(name, "Get"); s.used[lookup] || s.used[lookup+"Output"] {
		name = lookup
	}
	if s.declared["function "+function.Token] != "" {
		return name
	}
	s.declared["function "+function.Token] = name
	var inputs []*pschema.Property
	if function.Inputs != nil {
		inputs = function.Inputs.Properties
	}
	result, resultOutput := "*"+name+"Result", name+"ResultOutput"
	if object, ok := function.ReturnType.(*pschema.ObjectType); ok {
		s.addObject(module, name+"Result", object)
	} else if function.ReturnType != nil {
		result, resultOutput = s.plain(function.ReturnType), s.output(function.ReturnType)
	}
	parameters, outputParameters := "*"+name+"Args,", name+"OutputArgs,"
	if function.MultiArgumentInputs || len(inputs) == 0 {
		parameters, outputParameters = "", ""
		for _, input := range inputs {
			parameters, outputParameters = parameters+s.plain(input.Type)+",", outputParameters+s.input(input.Type)+","
		}
	}
	s.printf(module, "type %[1]sArgs struct{%[2]s}\ntype %[1]sOutputArgs struct{%[3]s}\n"+
		"func %[1]s(*pulumi.Context, %[4]s ...pulumi.Option) (%[5]s, error)\nfunc %[1]sOutput(*pulumi.Context, %[6]s ...pulumi.Option) %[7]s\n",
		name, s.fields(inputs, s.plain), s.fields(inputs, s.input), parameters, result, outputParameters, resultOutput)
	return name
}

// fields declares only the properties that the program names, which keeps the stub of a large resource small.
func (s *sdkStub) fields(properties []*pschema.Property, typeOf func(pschema.Type) string) string {
	var fields strings.Builder
	for _, property := range properties {
		if name := gogen.Title(property.Name); s.used[name] {
			fields.WriteString(name + " " + typeOf(property.Type) + ";")
		}
	}
	return fields.String()
}

func (s *sdkStub) object(object *pschema.ObjectType) string {
	if s.declared[object.Token] == "" {
		module, name := goName(object.Token)
		if s.taken[[2]string{module, name}] || s.used[name+"Type"+"Args"] || (s.used[name+"Type"] && !s.used[name+"Args"]) {
			name += "Type"
		}
		s.declared[object.Token] = name
		s.addObject(module, name, object)
	}
	return s.declared[object.Token]
}

func (s *sdkStub) addObject(module, name string, object *pschema.ObjectType) {
	s.printf(module, "type %[1]s struct{%[2]s}\ntype %[1]sArgs struct{%[3]s}\n"+
		"func (%[1]sArgs) ElementType()\nfunc (%[1]sArgs) Is(%[1]s)\nfunc (%[1]sArgs) IsPtr(%[1]s)\n"+
		"type %[1]sOutput struct{pulumi.Out[%[1]s]}\ntype %[1]sPtrOutput struct{pulumi.PtrOut[%[1]s]}\n",
		name, s.fields(object.Properties, s.plain), s.fields(object.Properties, s.input))
	s.printf(module, collectionStub, name, name, "pulumi.")
	for _, property := range object.Properties {
		if field := gogen.Title(property.Name); s.used[field] {
			s.printf(module, "func (%[1]sOutput) %[2]s() %[3]s\nfunc (%[1]sPtrOutput) %[2]s() %[4]s\n",
				name, field, s.output(property.Type), s.output(&pschema.OptionalType{ElementType: property.Type}))
		}
	}
}

// value returns the Go type of a value that is present, and whether an optional one is a pointer to it.
func (s *sdkStub) value(t pschema.Type) (name string, isPointer bool) {
	_, isOptional := t.(*pschema.OptionalType)
	switch t := codegen.UnwrapType(t).(type) {
	case *pschema.ArrayType:
		return "[]" + s.plain(t.ElementType), false
	case *pschema.MapType:
		return "map[string]" + s.plain(t.ElementType), false
	case *pschema.ObjectType:
		return s.object(t), isOptional
	case *pschema.EnumType:
		name, _ = s.value(t.ElementType)
		return name, isOptional
	case *pschema.UnionType:
		if t.DefaultType != nil {
			name, _ = s.value(t.DefaultType)
			return name, isOptional
		}
	default:
		names := map[pschema.Type]string{pschema.StringType: "string", pschema.IntType: "int", pschema.NumberType: "float64", pschema.BoolType: "bool"}
		if names[t] != "" {
			return names[t], isOptional
		}
	}
	return "any", false
}

func (s *sdkStub) plain(t pschema.Type) string {
	name, isPointer := s.value(t)
	if isPointer {
		return "*" + name
	}
	return name
}

func (s *sdkStub) input(t pschema.Type) string {
	switch name, isPointer := s.value(t); {
	case name == "any":
		return "pulumi.Input"
	case isPointer:
		return "pulumi.PtrIn[" + name + "]"
	default:
		return "pulumi.In[" + name + "]"
	}
}

func (s *sdkStub) output(t pschema.Type) string {
	_, isObject := codegen.UnwrapType(t).(*pschema.ObjectType)
	switch name, isPointer := s.value(t); {
	case name == "any":
		return "pulumi.AnyOutput"
	case isObject && isPointer:
		return name + "PtrOutput"
	case isObject:
		return name + "Output"
	case isPointer:
		return "pulumi.PtrOut[" + name + "]"
	default:
		return "pulumi.Out[" + name + "]"
	}
}
