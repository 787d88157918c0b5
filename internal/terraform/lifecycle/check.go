package lifecycle

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Breach is a place where a provider has broken Terraform's rules. Its cause never quotes a value.
type Breach struct {
	Path  cty.Path
	Cause string
}

func breach(path cty.Path, cause string) []Breach { return []Breach{{Path: path.Copy(), Cause: cause}} }

// CheckPlan holds a plan to its config. Each attribute is planned as configured, or keeps its prior value in place
// of a configured one that means the same; only a computed attribute that is not configured is the provider's choice.
// Blocks and nested collections keep their elements.
func CheckPlan(s *shape.Shape, prior, config, planned cty.Value) []Breach {
	return checkNested(s, nil, prior, config, planned)
}

func checkPlannedMember(s *shape.Shape, path cty.Path, prior, config, planned cty.Value) []Breach {
	switch {
	case s.WriteOnly && !planned.IsNull():
		return breach(path, "a write-only attribute is planned with a value")
	case s.WriteOnly || values.Equal(planned, config):
		return nil
	case s.IsBlock():
		return checkNested(s, path, prior, config, planned)
	case !prior.IsNull() && !config.IsNull() && values.Equal(planned, prior), config.IsNull() && s.Computed:
		return nil
	case config.IsNull():
		return breach(path, "a value is planned for an attribute that is neither configured nor computed")
	case s.Form == tfshim.NestedAttribute:
		return checkNested(s, path, prior, config, planned)
	}
	return breach(path, "the planned value is not the configured one")
}

func checkNested(s *shape.Shape, path cty.Path, prior, config, planned cty.Value) (breaches []Breach) {
	switch {
	case config.IsNull() != planned.IsNull():
		return breach(path, "the plan and the config disagree on whether it is present")
	case !config.IsKnown() && isElement(path):
		return nil // the provider may have taken it apart
	case config.IsKnown() != planned.IsKnown():
		return breach(path, "the plan and the config disagree on whether it is known")
	case !values.Present(config) || s.Kind == tfshim.Dynamic:
		return nil
	case s.Kind == tfshim.Object:
		for i, member := range s.Members {
			breaches = append(breaches, checkPlannedMember(member, path.GetAttr(member.TerraformName),
				values.Member(s, prior, i), values.Member(s, config, i), values.Member(s, planned, i))...)
		}
		return breaches
	// The elements of a set cannot be told apart, and those with unknowns may turn out to be one.
	case s.Kind == tfshim.Set && (s.IsBlock() || !config.IsWhollyKnown() || !planned.IsWhollyKnown()):
		return nil
	case config.LengthInt() != planned.LengthInt():
		return breach(path, "the plan has another number of elements than the config")
	case s.Kind == tfshim.Set:
		return nil
	}
	for it := config.ElementIterator(); it.Next(); {
		key, elem := it.Element()
		breaches = append(breaches, checkNested(s.Elem, path.Index(key), elementAt(s, prior, key), elem, elementAt(s, planned, key))...)
	}
	return breaches
}

// elementAt returns an element of a list or a map. One that is missing is null.
func elementAt(s *shape.Shape, collection, key cty.Value) cty.Value {
	switch {
	case !values.Present(collection):
		return collection
	case collection.HasIndex(key).False():
		return cty.NullVal(s.Elem.Type)
	}
	return collection.Index(key)
}

func isElement(path cty.Path) bool {
	_, indexed := path[len(path)-1].(cty.IndexStep)
	return indexed
}

// CheckResult holds the result of an apply to its plan: what was known then is unchanged now.
func CheckResult(s *shape.Shape, planned, result cty.Value) []Breach {
	return checkResult(s, nil, planned, result)
}

func checkResult(s *shape.Shape, path cty.Path, planned, result cty.Value) (breaches []Breach) {
	switch {
	case !planned.IsKnown() || values.Equal(planned, result):
		return nil
	case planned.IsWhollyKnown() && (s.Kind == tfshim.Set || s.Kind == tfshim.Dynamic), s.IsPrimitive(), !values.Present(result), planned.IsNull():
		return breach(path, "the result is not the planned value")
	case s.Kind == tfshim.Dynamic:
		return nil
	case s.Kind == tfshim.Set:
		return checkSetResult(path, planned.AsValueSlice(), result.AsValueSlice())
	case s.Elem == nil:
		for i, member := range s.Members {
			breaches = append(breaches, checkResult(member, path.GetAttr(member.TerraformName),
				values.Member(s, planned, i), values.Member(s, result, i))...)
		}
		return breaches
	case planned.LengthInt() != result.LengthInt():
		return breach(path, "the result has another number of elements than the plan")
	}
	for it := planned.ElementIterator(); it.Next(); {
		key, elem := it.Element()
		if result.HasIndex(key).False() {
			return breach(path, "the result has other keys than the plan")
		}
		breaches = append(breaches, checkResult(s.Elem, path.Index(key), elem, result.Index(key))...)
	}
	return breaches
}

// checkSetResult allows for planned elements that became equal once their unknowns were known.
func checkSetResult(path cty.Path, planned, result []cty.Value) []Breach {
	present := make(map[string]bool, len(result))
	for _, elem := range result {
		present[values.Key(elem)] = true
	}
	lost := func(elem cty.Value) bool { return elem.IsWhollyKnown() && !present[values.Key(elem)] }
	if len(result) > len(planned) || len(result) == 0 || slices.ContainsFunc(planned, lost) {
		return breach(path, "the result has other elements than the plan")
	}
	return nil
}

// CheckKnown finds the attributes of a result that are still unknown.
func CheckKnown(s *shape.Shape, result cty.Value) (breaches []Breach) {
	for i, member := range s.Members {
		if !values.Member(s, result, i).IsWhollyKnown() {
			breaches = append(breaches, breach(cty.GetAttrPath(member.TerraformName), "the result is not known")...)
		}
	}
	return breaches
}
