package tfgen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/pkg/v3/codegen/cgstrings"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
)

// generateGo writes a Go SDK in which every property can be set. Pulumi's generator makes a field's name from the
// property's, whatever that holds. So a property such as "@time" is generated under a stand-in that gives the field
// Time, and its real name is then put back in the struct tags. It changes the package.
func generateGo(tool string, pkg *schema.Package) (map[string][]byte, error) {
	var restore []string
	for _, properties := range propertySets(pkg) {
		byName, fields := map[string]*schema.Property{}, map[string]bool{}
		for _, property := range properties {
			byName[property.Name], fields[schemagen.GoField(property.Name)] = property, true
		}
		for _, name := range schemagen.UnfitForGo(slices.Collect(maps.Keys(byName))) {
			if strings.ContainsAny(name, "`\"\\,") {
				return nil, fmt.Errorf("the property %q cannot be named in a Go struct tag; override its Name", name)
			}
			field := exportedName(name)
			for fields[field] {
				field += "_"
			}
			fields[field] = true
			// The generator drops leading dollar signs from a field's name. Their number makes each stand-in unique.
			byName[name].Name = strings.Repeat("$", 2+len(restore)/2) + field
			restore = append(restore, strconv.Quote(byName[name].Name), strconv.Quote(name))
		}
	}
	files, err := gogen.GeneratePackage(tool, pkg, nil)
	if len(restore) > 0 {
		replacer := strings.NewReplacer(restore...)
		for name, contents := range files {
			files[name] = []byte(replacer.Replace(string(contents)))
		}
	}
	return files, err
}

// exportedName joins the words of a property's name, as in OdataType for "@odata.type" and X2fa for "2fa".
func exportedName(property string) (name string) {
	for word := range strings.FieldsFuncSeq(property, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		name += cgstrings.UppercaseFirst(word)
	}
	if strings.IndexFunc(name, unicode.IsUpper) != 0 {
		return "X" + name
	}
	return name
}

// propertySets returns the properties of each struct that the SDK has.
func propertySets(pkg *schema.Package) (sets [][]*schema.Property) {
	add := func(object *schema.ObjectType) {
		if object == nil {
			return
		}
		sets = append(sets, object.Properties)
		if object.InputShape != nil {
			sets = append(sets, object.InputShape.Properties)
		}
	}
	for _, t := range pkg.Types {
		if object, isObject := t.(*schema.ObjectType); isObject && !object.IsInputShape() {
			add(object)
		}
	}
	for _, resource := range append(slices.Clone(pkg.Resources), pkg.Provider) {
		sets = append(sets, resource.Properties, resource.InputProperties)
		add(resource.StateInputs)
	}
	for _, function := range pkg.Functions {
		// A method's only odd name is "__self__", which the generator looks for.
		if !function.IsMethod && !function.MultiArgumentInputs {
			add(function.Inputs)
		}
		if result, isObject := function.ReturnType.(*schema.ObjectType); isObject && function.InlineObjectAsReturnType {
			add(result)
		}
	}
	return sets
}
