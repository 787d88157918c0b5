package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// drawnLine is one thing that the CLI prints. An addition has only a new value, and a removal only an old one.
type drawnLine struct {
	path        resource.PropertyPath
	old, new    resource.PropertyValue
	inOldInputs bool
}

func (l drawnLine) String() string { return fmt.Sprintf("%v: %v => %v", l.path, l.old, l.new) }

func oldSide(plan diff.Plan, inOldInputs bool) resource.PropertyValue {
	if inOldInputs {
		return resource.NewProperty(plan.OldInputs)
	}
	return resource.NewProperty(plan.OldOutputs)
}

// cliLines returns what the CLI prints for one path of a detailed diff.
func cliLines(plan diff.Plan, c diff.Change) []drawnLine {
	line := drawnLine{inOldInputs: c.InOldInputs}
	var hasOld, hasNew bool
	for length := range c.Path {
		line.path = c.Path[:length+1]
		line.old, hasOld = line.path.Get(oldSide(plan, c.InOldInputs))
		line.new, hasNew = line.path.Get(resource.NewProperty(plan.NewInputs))
		// A parent that one side lacks is drawn whole, whatever the kind.
		if len(line.path) < len(c.Path) && line.old.IsNull() != line.new.IsNull() {
			return []drawnLine{line}
		}
	}
	orUnknown := func(v resource.PropertyValue, found bool) resource.PropertyValue {
		if !found {
			return marshal.Unknown()
		}
		return v
	}
	switch c.Kind {
	case diff.Add:
		line.old, line.new = resource.NewNullProperty(), orUnknown(line.new, hasNew)
	case diff.Delete:
		line.old, line.new = orUnknown(line.old, hasOld), resource.NewNullProperty()
	default:
		if compared := resource.FromResourcePropertyValue(line.old).Diff(resource.FromResourcePropertyValue(line.new)); compared != nil {
			return comparedLines(line, *compared)
		}
	}
	if line.old.IsNull() && line.new.IsNull() {
		return nil
	}
	return []drawnLine{line}
}

// comparedLines returns the lines of an update, whose two values the CLI compares by itself.
func comparedLines(line drawnLine, compared property.ValueDiff) []drawnLine {
	switch {
	case compared.Array != nil:
		return partLines(line, compared.Array.Adds, compared.Array.Deletes, compared.Array.Updates)
	case compared.Object != nil:
		return partLines(line, compared.Object.Adds, compared.Object.Deletes, compared.Object.Updates)
	}
	line.old, line.new = resource.ToResourcePropertyValue(compared.Old), resource.ToResourcePropertyValue(compared.New)
	return []drawnLine{line}
}

func partLines[Step string | int](outer drawnLine, adds, deletes map[Step]property.Value, updates map[Step]property.ValueDiff) (lines []drawnLine) {
	all := map[Step]property.ValueDiff{}
	maps.Copy(all, updates)
	for step, v := range adds {
		all[step] = property.ValueDiff{New: v}
	}
	for step, v := range deletes {
		all[step] = property.ValueDiff{Old: v}
	}
	for _, step := range slices.Sorted(maps.Keys(all)) {
		lines = append(lines, comparedLines(drawnLine{path: marshal.Child(outer.path, step), inOldInputs: outer.inOldInputs}, all[step])...)
	}
	return lines
}

// meddler is a provider that plans more than it is told. It fills in defaults, adds an entry to each computed map of
// primitives, and puts strings in lower case. Its number decides the values, as a version or a setting would.
type meddler int

func (m meddler) choice(s *shape.Shape) cty.Value {
	switch s.Kind {
	case tfshim.String:
		return cty.StringVal(fmt.Sprint("default", int(m)))
	case tfshim.Number:
		return cty.NumberIntVal(int64(m))
	}
	return cty.BoolVal(m == 1)
}

func (m meddler) plan(s *shape.Shape, v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return v
	case v.IsNull() && s.HasDefault:
		return m.choice(s)
	case s.Kind == tfshim.String && !v.IsNull():
		return cty.StringVal(strings.ToLower(v.AsString()))
	case s.Kind == tfshim.Map && s.Computed:
		entries := map[string]cty.Value{"own": m.choice(s.Elem)}
		maps.Copy(entries, values.Entries(values.Rewrite(s, v, m.plan)))
		return cty.MapVal(entries)
	}
	return values.Rewrite(s, v, m.plan)
}

// planned returns what the provider makes of a value that Pulumi holds.
func (m meddler) planned(s *shape.Shape, v resource.PropertyValue) cty.Value {
	config, _ := marshal.ToTerraform(s, v, marshal.TypesOnly, nil)
	holder := normalize.Blocks(st.Object(st.Fields{"v": s.Field}), cty.ObjectVal(map[string]cty.Value{"v": config}))
	return m.plan(s, holder.GetAttr("v"))
}

// drawMeddling gives some fields of a schema a default, and makes some maps computed.
func drawMeddling(t *rapid.T, field *tfshim.Field) {
	if field.Elem != nil {
		drawMeddling(t, field.Elem)
	}
	if field.Form != tfshim.Block {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(field.Fields)) {
		member, meddles := field.Fields[name], rapid.Bool().Draw(t, "meddles")
		member.HasDefault = meddles && member.Type().IsPrimitiveType()
		member.Computed = meddles && member.Kind == tfshim.Map && member.Elem.Type().IsPrimitiveType()
		drawMeddling(t, member)
	}
}

// drawEdit returns an input that keeps much of an old one. With a null one, it draws a new input.
func drawEdit(t *rapid.T, s *shape.Shape, old resource.PropertyValue, unknowns bool) resource.PropertyValue {
	oneIn := func(n int) bool { return rapid.IntRange(1, n).Draw(t, "chance") == n }
	switch {
	case s.Flat:
		return drawEdit(t, s.Elem, old, unknowns)
	case !old.IsNull() && oneIn(3):
		return old
	case s.IsPrimitive() && unknowns && oneIn(12):
		return marshal.Unknown()
	case s.Kind == tfshim.String:
		return resource.NewProperty(rapid.SampledFrom([]string{"a", "b", "B", "c", "d"}).Draw(t, "text"))
	case s.Kind == tfshim.Number:
		return resource.NewProperty(float64(rapid.IntRange(0, 4).Draw(t, "number")))
	case s.Kind == tfshim.Bool:
		return resource.NewProperty(rapid.Bool().Draw(t, "bool"))
	case s.IsSequence():
		elems := []resource.PropertyValue{}
		for _, elem := range append(slices.Clone(marshal.Array(old)), make([]resource.PropertyValue, rapid.IntRange(0, 3).Draw(t, "more"))...) {
			if !oneIn(4) {
				elems = append(elems, drawEdit(t, s.Elem, elem, unknowns))
			}
		}
		if oneIn(3) {
			elems = rapid.Permutation(elems).Draw(t, "order")
		}
		return resource.NewProperty(elems)
	}
	edited := resource.PropertyMap{}
	edit := func(key resource.PropertyKey, part *shape.Shape) {
		if !oneIn(4) {
			edited[key] = drawEdit(t, part, marshal.Object(old)[key], unknowns)
		}
	}
	if s.Kind == tfshim.Map {
		edit("k", s.Elem)
		edit("a.b", s.Elem)
	}
	for _, member := range s.Members {
		edit(member.Name, member)
	}
	return resource.NewProperty(edited)
}

// preview is a plan, with the providers that made its two sides.
type preview struct {
	diff.Plan
	root          *shape.Shape
	before, after meddler
}

func newPreview(root *shape.Shape, olds, news resource.PropertyValue, after meddler) preview {
	p := preview{root: root, before: 1, after: after}
	p.Prior, p.Planned = p.before.planned(root, olds), p.after.planned(root, news)
	marked := func(v resource.PropertyValue) resource.PropertyMap { return secrets.MarkFields(root, v).ObjectValue() }
	p.OldInputs, p.NewInputs, p.OldOutputs = marked(olds), marked(news), marked(marshal.Decoder{}.Value(root, p.Prior))
	return p
}

func orNull(s *shape.Shape, elems []cty.Value, i int) cty.Value {
	if i < len(elems) {
		return elems[i]
	}
	return cty.NullVal(s.Type)
}

func holds(collection, elem cty.Value) bool {
	return slices.ContainsFunc(values.Elements(collection), func(v cty.Value) bool { return values.Equal(v, elem) })
}

// isBlank reports whether Pulumi writes a value as null, or as an empty collection.
func isBlank(s *shape.Shape, v cty.Value) bool {
	return values.IsEmpty(v) || s.Flat && v.IsKnown() && isBlank(s.Elem, v.AsValueSlice()[0])
}

// follow returns what the prior and the plan have at a line's path. An index of a set stands for the elements that
// the CLI finds there: the old one must leave the set, and the new one must enter it.
func (p preview) follow(t rapid.TB, line drawnLine) (s *shape.Shape, prior, planned cty.Value) {
	s, prior, planned = p.root, p.Prior, p.Planned
	for length, step := range line.path {
		for s.Flat {
			s, prior, planned = s.Elem, orNull(s.Elem, values.Elements(prior), 0), orNull(s.Elem, values.Elements(planned), 0)
		}
		path := line.path[:length+1]
		isLast := len(path) == len(line.path)
		switch s.Kind {
		case tfshim.Set:
			old, _ := path.Get(oldSide(p.Plan, line.inOldInputs))
			input, _ := path.Get(resource.NewProperty(p.NewInputs))
			went, came := cty.NullVal(s.Elem.Type), cty.NullVal(s.Elem.Type)
			if !isLast || !line.old.IsNull() {
				went = p.before.planned(s.Elem, old)
				require.True(t, holds(prior, went) && !holds(planned, went), "%v: the old element does not leave the set", line)
			}
			if !isLast || !line.new.IsNull() {
				came = p.after.planned(s.Elem, input)
				require.True(t, holds(planned, came) && !holds(prior, came), "%v: the new element does not enter the set", line)
			}
			s, prior, planned = s.Elem, went, came
		case tfshim.List:
			require.False(t, values.Equal(prior, planned), "%v: the list does not change", line)
			s, prior, planned = s.Elem, orNull(s.Elem, values.Elements(prior), step.(int)), orNull(s.Elem, values.Elements(planned), step.(int))
			// An insert or a removal moves the rest of a list, so its index is in one side only.
			if isLast && line.old.IsNull() {
				prior = cty.NullVal(s.Type)
			} else if isLast && line.new.IsNull() {
				planned = cty.NullVal(s.Type)
			}
		case tfshim.Map:
			entry := func(v cty.Value) cty.Value {
				if found, present := values.Entries(v)[step.(string)]; present {
					return found
				}
				return cty.NullVal(s.Elem.Type)
			}
			s, prior, planned = s.Elem, entry(prior), entry(planned)
		default:
			i := slices.Index(s.Members, s.Member(resource.PropertyKey(step.(string))))
			s, prior, planned = s.Members[i], values.Member(s, prior, i), values.Member(s, planned, i)
		}
	}
	return s, prior, planned
}

// requireTruthful requires that each line that the CLI draws is in the plan, and that a change is drawn or noted.
func (p preview) requireTruthful(t rapid.TB) (lines []drawnLine, note []string) {
	changes := diff.Changes(p.root, p.Plan)
	require.Equal(t, values.Equal(p.Prior, p.Planned), len(changes) == 0)
	for _, c := range changes {
		if !c.Undrawn {
			lines = append(lines, cliLines(p.Plan, c)...)
		}
	}
	note = diff.Note(p.root, p.Plan, changes, nil, strings.Clone)
	t.Logf("old inputs: %v\nold outputs: %v\nnew inputs: %v\nplanned: %v\nchanges: %v\nnote: %q",
		p.OldInputs, p.OldOutputs, p.NewInputs, marshal.Decoder{}.Value(p.root, p.Planned), render(changes), note)

	for _, line := range lines {
		s, prior, planned := p.follow(t, line)
		require.False(t, values.Equal(prior, planned), "%v: nothing changes", line)
		if line.new.IsNull() {
			require.True(t, isBlank(s, planned), "%v: it is not removed", line)
		} else {
			require.True(t, values.Equal(planned, p.after.planned(s, line.new)), "%v: that is not the new value", line)
		}
		if line.old.IsNull() {
			require.True(t, line.inOldInputs || isBlank(s, prior), "%v: it is not new", line)
		} else {
			require.True(t, values.Equal(prior, p.before.planned(s, line.old)), "%v: that is not the old value", line)
		}
	}
	require.Equal(t, len(changes) > 0, len(lines)+len(note) > 0, "a change must be drawn or noted")
	return lines, note
}

func TestWhatTheCLIDrawsIsAChangeThatThePlanHas(t *testing.T) {
	var drawn, noted int
	seeded.Check(t, func(t *rapid.T) {
		field := st.DrawRoot(t)
		drawMeddling(t, field)
		root := st.Compile(t, field)
		olds := drawEdit(t, root, resource.NewNullProperty(), false)
		for range 5 {
			lines, note := newPreview(root, olds, drawEdit(t, root, olds, true), meddler(rapid.IntRange(1, 2).Draw(t, "provider"))).requireTruthful(t)
			drawn, noted = drawn+len(lines), noted+len(note)
		}
	})
	require.NotZero(t, drawn)
	require.NotZero(t, noted)
}

// The input {} could be behind any element, and the provider has altered the input B.
func TestAnElementIsNotDrawnWithAnotherOnesInput(t *testing.T) {
	root := st.Compile(t, st.Object(st.Fields{"rule": st.Blocks(tfshim.Set, st.Fields{
		"name": st.With(st.Optional(cty.String), func(f *tfshim.Field) { f.HasDefault = true }), "port": st.Optional(cty.Number),
	})}))
	rules := func(elems string) resource.PropertyValue {
		var decoded map[string]any
		require.NoError(t, json.Unmarshal([]byte(`{"rules":[`+elems+`]}`), &decoded))
		return resource.NewPropertyValue(decoded)
	}
	for _, test := range []struct {
		olds, news string
		after      meddler
	}{
		{`{"name":"B"},{}`, `{"name":"B"},{}`, 2},
		{`{"name":"a"},{"name":"B"}`, `{"name":"B"},{}`, 1},
		{`{"name":"b"}`, `{},{"name":"B"}`, 2},
		{`{},{"name":"a"},{"name":"B"}`, `{},{"name":"a"},{"name":"c","port":1}`, 1},
	} {
		newPreview(root, rules(test.olds), rules(test.news), test.after).requireTruthful(t)
	}
}
