package references

import (
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// evidence says how likely a leaf is to be a reference. More is likelier.
type evidence int

const (
	// unlikely is for a leaf that is not a string, and matches nothing.
	unlikely evidence = iota
	anyString
	// resemblesOutput is for a leaf that may come from a parent whose state the engine has not shown.
	resemblesOutput
	containsValue
	equalsValue
	equalsID
	// certain is for a match that chance cannot explain.
	certain
)

// Parents holds the old values of the resources that are being replaced. The zero value has none.
type Parents struct {
	// Common holds the texts that surviving resources have too, and that so prove nothing. It may be nil.
	Common Texts

	// added counts the parents. Each comes after those that it depends on.
	added  int
	byText map[string]*parentValue
	// byWord holds each text under its longest word, for finding it inside a longer one.
	byWord map[string][]string
	// unseen holds the inputs of the successor of a parent whose state is not known. It is nil if there is none.
	unseen Texts
}

// parentValue is what is known of one text, over all the places in the parents that have it.
type parentValue struct {
	// source is the number of the first parent that has it.
	source int
	isID   bool
	// isGenerated says that a field which only the provider sets has it, and changes. isGiven says that one which the
	// user can set has it, in its source. A later parent is given it only by referring to that one.
	isGenerated, isGiven bool
	// stays says that a successor is planned to have it in the same place.
	stays bool
}

// Texts is a set of strings.
type Texts map[string]bool

// Add adds the strings in some properties.
func (t Texts) Add(properties resource.PropertyMap) {
	rewriteLeaves(resource.NewProperty(properties), func(leaf resource.PropertyValue) resource.PropertyValue {
		if leaf.IsString() {
			t[leaf.StringValue()] = true
		}
		return leaf
	})
}

// Add notes a parent: its Pulumi ID, its state, and the state that is planned for its successor, which may be unknown.
func (p *Parents) Add(r *shape.Resource, id string, state, planned cty.Value) {
	p.added++
	keepsID := false
	for i, member := range r.Root.Members {
		before, after := values.Member(r.Root, state, i), values.Member(r.Root, planned, i)
		if member == r.ID && member.IsPrimitive() && values.Present(before) {
			keepsID = values.Equal(before, after)
			p.note(primitiveText(before), parentValue{isID: !keepsID, stays: keepsID})
			continue
		}
		kept := Texts{}
		eachText(after, func(text string) { kept[text] = true })
		eachText(before, func(text string) {
			given := member.IsConfigurable()
			p.note(text, parentValue{isGenerated: !given && !kept[text], isGiven: given, stays: kept[text]})
		})
	}
	p.note(id, parentValue{isID: !keepsID, stays: keepsID})
}

func (p *Parents) note(text string, more parentValue) {
	if text == "" {
		return
	}
	if p.byText == nil {
		p.byText, p.byWord = map[string]*parentValue{}, map[string][]string{}
	}
	v := p.byText[text]
	if v == nil {
		v = &parentValue{source: p.added}
		p.byText[text] = v
		longest := ""
		for word := range strings.FieldsFuncSeq(text, isPunctuation) {
			if len(word) >= len(longest) {
				longest = word
			}
		}
		p.byWord[longest] = append(p.byWord[longest], text)
	}
	v.isID, v.isGenerated, v.stays = v.isID || more.isID, v.isGenerated || more.isGenerated, v.stays || more.stays
	v.isGiven = v.isGiven || more.isGiven && v.source == p.added
}

// judge returns the evidence that a leaf is a reference, and whether its value then stays. A text that is both an ID
// and an input that stays is taken for the ID, which Terraform plans as unknown.
func (p *Parents) judge(leaf resource.PropertyValue) (found evidence, stays bool) {
	text := textOf(leaf)
	if v := p.byText[text]; v != nil {
		switch {
		case isDistinctive(text) && (v.isID || v.isGenerated && !v.isGiven && !p.Common[text]):
			return certain, false
		case v.isID:
			return equalsID, false
		}
		return equalsValue, v.stays
	}
	if !leaf.IsString() {
		return unlikely, false
	}
	if found = anyString; p.mayComeFromUnseen(text) {
		found = resemblesOutput
	}
	changes := false
	for word := range strings.FieldsFuncSeq(text, isPunctuation) {
		for _, part := range p.byWord[word] {
			switch v := p.byText[part]; {
			case !strings.Contains(text, part):
			case v.isID && !v.isGiven && isDistinctive(part):
				return certain, false
			default:
				found, changes = containsValue, changes || v.isID || !v.stays
				stays = !changes
			}
		}
	}
	return found, stays
}

// isDistinctive reports whether a text is unlike the words and small numbers that users write by hand.
func isDistinctive(text string) bool {
	hasDigit, hasOther := strings.ContainsFunc(text, unicode.IsDigit), strings.ContainsFunc(text, unicode.IsLetter)
	return len(text) >= 12 || len(text) >= 4 && hasDigit && hasOther
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// eachText visits the known strings and numbers in a value.
func eachText(v cty.Value, visit func(string)) {
	for _, part := range cty.DeepValues(v) {
		if values.Present(part) && part.Type().IsPrimitiveType() {
			visit(primitiveText(part))
		}
	}
}

func primitiveText(v cty.Value) string {
	switch v.Type() {
	case cty.String:
		return v.AsString()
	case cty.Number:
		return values.NumberText(v)
	}
	return ""
}
