package attrpath

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const maxTextBytes = 64 << 10

// Parse reads a Terraform-style path, and checks it against the schema.
//
//	rule[0].port   rule.0.port     a list's index
//	tags.Name      tags["a.b/c"]   a map's key
//	ports[443]     zones["west"]   a set's element, by its value
//	acl[{"port": 80}].action       the same for a set of objects, whose absent members may be left out
//
// What stands in brackets is JSON. The text may be up to 64 KiB long.
func Parse(root *tfshim.Field, text string) (cty.Path, error) {
	switch {
	case root == nil:
		return nil, errors.New("no schema was given")
	case len(text) > maxTextBytes:
		return nil, fmt.Errorf("the path is longer than the limit of %d bytes", maxTextBytes)
	case !utf8.ValidString(text):
		return nil, errors.New("the path is not valid UTF-8")
	}
	rest := strings.TrimSpace(text)
	if !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var path cty.Path
	for at := newPlace(root, cty.DynamicPseudoType); rest != ""; {
		if len(path) == values.MaxDepth {
			return nil, fmt.Errorf("the path is past the nesting limit of %d steps", values.MaxDepth)
		}
		step, after, err := scanStep(at, rest)
		if err != nil {
			return nil, err
		}
		// An unknown value leaves the schema alone to judge the step.
		parent, err := open(at, cty.UnknownVal(at.ty))
		if err != nil {
			return nil, err
		}
		child, err := parent.find(step)
		if err != nil {
			return nil, err
		}
		switch at.field.Kind {
		case tfshim.Object:
			step = cty.GetAttrStep{Name: child.name}
		case tfshim.Map:
			step = cty.IndexStep{Key: cty.StringVal(child.name)}
		case tfshim.Set:
			step = cty.IndexStep{Key: child.value}
		}
		path, at, rest = append(path, step), child.place, after
	}
	return path, nil
}

func scanStep(at *place, text string) (step cty.PathStep, rest string, err error) {
	if inside, ok := strings.CutPrefix(text, "["); ok {
		return scanBrackets(at, inside)
	}
	text, dotted := strings.CutPrefix(text, ".")
	rest = strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r == '-' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	name := text[:len(text)-len(rest)]
	if !dotted || name == "" {
		return nil, "", at.errorf(`expected a name or a key next, as in a.b, a[0] or a["any key"]`)
	}
	byName := at.field.Kind == tfshim.Object || at.field.Kind == tfshim.Map || at.field.Kind == tfshim.Set
	if index, err := strconv.ParseInt(name, 10, 64); err == nil && !byName {
		return cty.IndexStep{Key: cty.NumberIntVal(index)}, rest, nil
	}
	return cty.GetAttrStep{Name: name}, rest, nil
}

func scanBrackets(at *place, text string) (step cty.PathStep, rest string, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var decoded any
	// The decoder's own error would quote the text, which may be secret.
	if decoder.Decode(&decoded) != nil {
		return nil, "", at.errorf(`expected an index, a quoted key or a set's element as JSON after "["`)
	}
	rest, closed := strings.CutPrefix(strings.TrimSpace(text[decoder.InputOffset():]), "]")
	if !closed {
		return nil, "", at.errorf(`expected "]" after the key`)
	}
	key, err := valueOfJSON(decoded, at.depth)
	if err != nil {
		return nil, "", at.errorf("%w", err)
	}
	return cty.IndexStep{Key: key}, rest, nil
}

func valueOfJSON(decoded any, depth int) (v cty.Value, err error) {
	if depth > values.MaxDepth {
		return cty.NilVal, fmt.Errorf("the key is nested past the limit of %d levels", values.MaxDepth)
	}
	switch decoded := decoded.(type) {
	case string:
		return cty.StringVal(decoded), nil
	case bool:
		return cty.BoolVal(decoded), nil
	case json.Number:
		// cty writes out every digit to compare numbers, so an exponent must be bounded at both ends.
		v, err := cty.ParseNumberVal(decoded.String())
		if err != nil || v.AsBigFloat().IsInf() || max(v.AsBigFloat().MantExp(nil), -v.AsBigFloat().MantExp(nil)) > 1100 {
			return cty.NilVal, errors.New("the number is out of range")
		}
		return v, nil
	case []any:
		items := make([]cty.Value, len(decoded))
		for i, item := range decoded {
			if items[i], err = valueOfJSON(item, depth+1); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.TupleVal(items), nil
	case map[string]any:
		members := make(map[string]cty.Value, len(decoded))
		for name, member := range decoded {
			if members[name], err = valueOfJSON(member, depth+1); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(members), nil
	}
	return cty.NullVal(cty.DynamicPseudoType), nil
}
