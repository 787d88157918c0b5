package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// A note is short: it has at most this many changes, and this many characters of each value.
const (
	maxNoteLines   = 20
	maxValueLength = 200
)

const secretText = "[secret]"

// NeedsNote reports whether the CLI leaves a change unshown.
func NeedsNote(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.noted || c.Kind == Secrecy })
}

// Note gives a line to each change that the CLI does not show, with its old and new values. The marked properties say
// what is secret, beside those of the plan. A long value goes through mask before it is cut, since half of a secret
// could not be found afterwards.
func Note(root *shape.Shape, plan Plan, changes []Change, marked resource.PropertyMap, mask func(string) string) []string {
	n := note{root: root, Plan: plan, mask: mask, secret: map[resource.PropertyValue]bool{}}
	n.sides = []resource.PropertyMap{plan.OldOutputs, plan.OldInputs, plan.NewInputs, marked}
	for _, side := range n.sides {
		n.learn(resource.NewProperty(side), false)
	}
	for _, c := range changes {
		switch {
		case c.Kind == Secrecy:
			n.lines = append(n.lines, "~ "+shape.PathText(c.Path)+": only whether it is secret; the state is stored again, and the cloud is not called")
		case c.noted:
			n.describe(c, c.difference())
		}
	}
	if len(n.lines) > maxNoteLines {
		return append(n.lines[:maxNoteLines], fmt.Sprintf("... and %d more", len(n.lines)-maxNoteLines))
	}
	return n.lines
}

type note struct {
	Plan
	root  *shape.Shape
	mask  func(string) string
	sides []resource.PropertyMap
	// secret holds the keys and the primitive values that are inside a secret anywhere in the resource. Elements move
	// between the sides, so a value is masked for what it is as well as for where it is.
	secret map[resource.PropertyValue]bool
	lines  []string
}

func (n *note) learn(v resource.PropertyValue, inSecret bool) {
	v, secret := marshal.Unwrap(v)
	inSecret = inSecret || secret
	switch inner := v.V.(type) {
	case resource.PropertyMap:
		for key, entry := range inner {
			if !marshal.IsReserved(key) {
				n.learn(entry, inSecret)
			}
			if inSecret {
				n.secret[resource.NewProperty(string(key))] = true
			}
		}
	case []resource.PropertyValue:
		for _, elem := range inner {
			n.learn(elem, inSecret)
		}
	case string, float64, bool:
		if inSecret {
			n.secret[v] = true
		}
	}
}

// isSecretAt reports whether a path leads to or into a secret, on any side.
func (n *note) isSecretAt(path resource.PropertyPath) bool {
	for _, side := range n.sides {
		for length := range path {
			if v, found := path[:length+1].Get(resource.NewProperty(side)); found && v.IsSecret() {
				return true
			}
		}
	}
	return false
}

// describe writes the lines for a difference, which is a change or a part of one.
func (n *note) describe(c Change, x difference) {
	secret := x.field.Secret || n.isSecretAt(x.path)
	// A map is told key by key, even a new one. Other values that come or go are told whole.
	if !secret && (x.field.Kind == tfshim.Map || !values.IsEmpty(x.prior) && !values.IsEmpty(x.planned)) {
		inner := x.inside()
		if slices.ContainsFunc(inner, func(x difference) bool { return !x.isMinor(n.Legacy) }) {
			inner = slices.DeleteFunc(inner, func(x difference) bool { return x.isMinor(n.Legacy) })
		}
		for _, part := range inner {
			if c.Replace || !n.repeatsAnInput(part) {
				n.describe(c, part)
			}
		}
		if len(inner) > 0 {
			return
		}
	}
	path, before, after := n.pathText(x.path), n.valueText(x.field, x.prior, secret), n.valueText(x.field, x.planned, secret)
	var line string
	switch {
	case values.Equal(x.prior, x.planned):
		line = "~ " + path + ": a write-only value"
	case x.prior.IsNull():
		line = "+ " + path + ": " + after
	case x.planned.IsNull():
		line = "- " + path + ": " + before
	default:
		line = "~ " + path + ": " + before + " => " + after
	}
	var remarks []string
	if c.unwritten {
		remarks = append(remarks, "chosen by the provider")
	}
	if c.Replace {
		remarks = append(remarks, "forces the replacement")
	}
	if len(remarks) > 0 {
		line += " (" + strings.Join(remarks, "; ") + ")"
	}
	n.lines = append(n.lines, line)
}

// repeatsAnInput reports whether an entry of a top-level map changes just as the same entry of a map that the user
// writes, as tagsAll follows tags. The diff shows that one.
func (n *note) repeatsAnInput(entry difference) bool {
	key, isKey := entry.path[len(entry.path)-1].(string)
	if !isKey || len(entry.path) != 2 {
		return false
	}
	entryOf := func(object cty.Value, member int) cty.Value {
		if entries, index := values.Member(n.root, object, member), cty.StringVal(key); values.Present(entries) && entries.HasIndex(index).True() {
			return entries.Index(index)
		}
		return cty.NullVal(entry.field.Type)
	}
	for i, member := range n.root.Members {
		if member.Kind != tfshim.Map || string(member.Name) == entry.path[0] {
			continue
		}
		_, was := marshal.Object(n.OldInputs[member.Name])[resource.PropertyKey(key)]
		_, is := marshal.Object(n.NewInputs[member.Name])[resource.PropertyKey(key)]
		if (was || is) && values.Equal(entryOf(n.Prior, i), entry.prior) && values.Equal(entryOf(n.Planned, i), entry.planned) {
			return true
		}
	}
	return false
}

func (n *note) pathText(path resource.PropertyPath) string {
	for i := 1; i < len(path); i++ {
		if key, isKey := path[i].(string); isKey && n.secret[resource.NewProperty(key)] {
			return shape.PathText(path[:i]) + secretText
		}
	}
	return shape.PathText(path)
}

func (n *note) valueText(s *shape.Shape, v cty.Value, secret bool) string {
	if secret && values.Present(v) {
		return secretText
	}
	text := n.text(marshal.Decoder{Assets: n.Encoder.Assets}.Value(s, v))
	if len(text) > maxValueLength {
		text = n.mask(text)
	}
	if runes := []rune(text); len(runes) > maxValueLength {
		return string(runes[:maxValueLength]) + "..."
	}
	return text
}

// text writes a value on one line, without its secrets.
func (n *note) text(v resource.PropertyValue) string {
	var parts []string
	switch inner := v.V.(type) {
	case nil:
		return "null"
	case *resource.Secret:
		return secretText
	case resource.Computed:
		return "[unknown]"
	case resource.PropertyMap:
		for _, key := range inner.StableKeys() {
			name := strings.Trim(strconv.Quote(string(key)), `"`)
			if n.secret[resource.NewProperty(string(key))] {
				name = secretText
			}
			parts = append(parts, name+": "+n.text(inner[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []resource.PropertyValue:
		for _, elem := range inner {
			parts = append(parts, n.text(elem))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string, float64, bool:
		return n.primitiveText(v)
	}
	return "[" + v.TypeString() + "]"
}

func (n *note) primitiveText(v resource.PropertyValue) string {
	switch {
	case n.secret[v]:
		return secretText
	case v.IsString():
		return strconv.Quote(v.StringValue())
	case v.IsNumber():
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
	}
	return strconv.FormatBool(v.BoolValue())
}
