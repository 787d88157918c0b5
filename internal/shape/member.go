package shape

import (
	"github.com/pulumi/inflector"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// CompileMember compiles one member of an object, and asks only for the fields that its name depends on. It returns
// nil if there is no such member, or if its override does not fit it, which generation reports.
func CompileMember(name string, field func(name string) *tfshim.Field, overrides map[string]*info.Schema) *Shape {
	part := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{}}
	partOverrides := map[string]*info.Schema{}
	for _, needed := range []string{name, inflector.Pluralize(name)} {
		if found := field(needed); found != nil {
			part.Fields[needed], partOverrides[needed] = found, overrides[needed]
		}
	}
	compiled, err := Compile(part, partOverrides)
	if err != nil {
		return nil
	}
	return compiled.TerraformMember(name)
}
