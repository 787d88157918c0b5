package program

import (
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/model"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
)

// withoutRootPackageName drops a setting that says only where an SDK's files go. With it, Pulumi's generator of Go
// programs leaves the package out of the names of the root module's types.
func withoutRootPackageName(spec pschema.PackageSpec) pschema.PackageSpec {
	var settings map[string]json.RawMessage
	if json.Unmarshal(spec.Language["go"], &settings) == nil {
		delete(settings, "rootPackageName")
		spec.Language = maps.Clone(spec.Language)
		// What was decoded from JSON can be encoded.
		spec.Language["go"], _ = json.Marshal(settings)
	}
	return spec
}

// goSecretMap reads a secret map of strings from the configuration, where the generator would read a string.
const goSecretMap = `func() pulumi.StringMapOutput {
var entries map[string]string
cfg.RequireSecretObject(%q, &entries)
return pulumi.ToSecret(entries).(pulumi.StringMapOutput)
}()`

var goNumberDefault = regexp.MustCompile(`(?m)^(\s*if param := cfg\.Get\w+\(("\w+")\); )param != 0 \{$`)

// prepareGo has the generator's result repaired and type-checked, since much of what it writes does not compile.
func (w *Writer) prepareGo(bound *pcl.Program, source string) (finish func(string) (string, error), err error) {
	var functions []*pschema.Function
	visit(bound, func(expression model.Expression) {
		call, ok := expression.(*model.FunctionCallExpression)
		if !ok || call.Name != pcl.Invoke {
			return
		}
		// The generator knows that a root function is called Lookup, not Get, only from the long form of its token.
		editText(call.Args[0].(*model.TemplateExpression).Parts[0], func(token string) string {
			pkg, module, name := tokenname.Split(token)
			if function := w.functions[functionKey(token)]; function != nil {
				functions = append(functions, function)
			}
			if module == "" || module == "index" {
				return tokenname.Make(pkg, "index", name)
			}
			return token
		})
	})
	var resources []*pschema.Resource
	var secretMaps []string
	for _, node := range bound.Nodes {
		switch node := node.(type) {
		case *pcl.Resource:
			resources = append(resources, node.Schema)
		case *pcl.ConfigVariable:
			if node.Secret && model.ResolveOutputs(node.Type()).Equals(model.NewMapType(model.StringType)) {
				secretMaps = append(secretMaps, fmt.Sprintf("cfg.RequireSecret(%q)", node.LogicalName()), fmt.Sprintf(goSecretMap, node.LogicalName()))
			}
		}
	}
	return func(text string) (string, error) {
		text = strings.NewReplacer(secretMaps...).Replace(text)
		// A setting of 0 must not give way to the default.
		text = goNumberDefault.ReplaceAllString(text, `${1}cfg.Get($2) != "" {`)
		sdk := newSDKStub(text)
		sdk.addResources(resources)
		for _, function := range functions {
			// The generator still names the types of such a function with Get.
			if rest, isLookup := strings.CutPrefix(sdk.addFunction(function), "Lookup"); isLookup {
				text = regexp.MustCompile(`\.Get(`+regexp.QuoteMeta(rest)+`(Args|OutputArgs|Result))\b`).ReplaceAllString(text, ".Lookup$1")
			}
		}
		return checkedGo(text, mapKeysByField(source), &stubImporter{libraries: w.goLibraries, sdk: sdk, modules: map[string]*types.Package{}})
	}, nil
}

var constantKey = regexp.MustCompile(`\w\["(\w+)"\]`)

// mapKeysByField lists the keys by which a PCL program reads maps. The generator writes tags["team"] as tags.Team.
func mapKeysByField(source string) map[string][]string {
	keys := map[string][]string{}
	for _, match := range constantKey.FindAllStringSubmatch(source, -1) {
		if field := gogen.Title(match[1]); !slices.Contains(keys[field], match[1]) {
			keys[field] = append(keys[field], match[1])
		}
	}
	return keys
}

// functionKey is equal for a function's token in a schema and in a bound program, where it has no file.
func functionKey(token string) string {
	pkg, module, name := tokenname.Split(token)
	return pkg + ":" + strings.TrimPrefix(module, "index") + ":" + name
}
