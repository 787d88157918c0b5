package program

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// conversions are the types that Terraform's conversion functions give.
var conversions = map[string]cty.Type{
	"tostring": cty.String, "tonumber": cty.Number, "tobool": cty.Bool,
	"tolist": cty.List(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType),
}

// stringFunctions take a string and give one, and have these names in PCL.
var stringFunctions = map[string]string{
	"file": "readFile", "filebase64": "filebase64", "filebase64sha256": "filebase64sha256", "sha1": "sha1",
	"base64encode": "toBase64", "base64decode": "fromBase64", "sensitive": "secret", "nonsensitive": "unsecret",
}

func (m *module) call(e *hclsyntax.FunctionCallExpr, in scope) (term, error) {
	arguments, err := m.evaluateAll(in, e.Args...)
	if err != nil {
		return null, err
	}
	if last := len(arguments) - 1; e.ExpandFinal && arguments[last].kind == listTerm {
		arguments = slices.Concat(arguments[:last], arguments[last].items)
	} else if e.ExpandFinal {
		return null, lacksFunction(e.Name)
	}
	if pure, found := pureFunctions[e.Name]; found {
		if result, folded, err := fold(e.Name, pure, arguments); folded {
			return result, err
		}
	}
	if qualified := strings.Split(e.Name, "::"); len(qualified) == 3 {
		return m.providerFunction(qualified[1], qualified[2], arguments)
	}
	switch n := len(arguments); {
	case n == 1 && strings.HasPrefix(e.Name, "file") && isInHome(arguments[0]):
		return m.homeFile(e.Name, arguments[0].value.AsString())
	case n == 1 && stringFunctions[e.Name] != "":
		code, err := primitive(arguments[0], valueType{Type: cty.String})
		if arguments[0].isOptionalOutput() {
			code = asTemplate(code)
		}
		return computed(Call(stringFunctions[e.Name], code), cty.String), err
	case n == 1 && conversions[e.Name] != cty.NilType:
		return convertTerm(e.Name, arguments[0])
	case n == 1 && e.Name == "jsonencode":
		code, err := data(arguments[0])
		return computed(Call("toJSON", code), cty.String), err
	case n == 1 && e.Name == "length":
		return length(arguments[0])
	case n == 2 && e.Name == "join":
		return m.join(arguments)
	case n == 2 && e.Name == "split":
		_, codes, err := alike(arguments)
		return computed(Call("split", codes...), cty.List(cty.String)), err
	case n == 2 && e.Name == "element":
		return element(arguments[0], arguments[1])
	case n == 2 && e.Name == "lookup":
		return arguments[0].index(arguments[1])
	case n == 3 && e.Name == "lookup" && arguments[0].kind == objectTerm && arguments[1].kind == constantTerm:
		if value, err := arguments[0].index(arguments[1]); err == nil {
			return value, nil
		}
		return arguments[2], nil
	case n == 3 && e.Name == "replace":
		return replace(arguments)
	case n > 0 && e.Name == "format":
		return m.format(arguments)
	case n > 0 && (e.Name == "concat" || e.Name == "merge"):
		return combine(e.Name, arguments)
	}
	return null, lacksFunction(e.Name)
}

func lacksFunction(name string) error {
	return &Refusal{Reason: "it calls a function that Pulumi's languages lack", Detail: name}
}

// fold calls a function now, if every argument is known.
func fold(name string, f function.Function, arguments []term) (result term, folded bool, err error) {
	values := make([]cty.Value, len(arguments))
	for i, argument := range arguments {
		var ok bool
		if values[i], ok = argument.known(); !ok {
			return null, false, nil
		}
		parameter := f.VarParam()
		if parameters := f.Params(); i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter != nil && err == nil {
			values[i], err = convert.Convert(values[i], parameter.Type)
		}
	}
	var value cty.Value
	if err == nil {
		value, err = f.Call(values)
	}
	if err == nil && (!value.IsWhollyKnown() || (value.Type() == cty.Number && !value.IsNull() && value.AsBigFloat().IsInf())) {
		err = fmt.Errorf("it has no value")
	}
	if err != nil {
		return null, true, &Refusal{Reason: "it has an expression that fails", Detail: name + ": " + firstLine(err.Error())}
	}
	return fromValue(value), true, nil
}

func convertTerm(name string, t term) (term, error) {
	want := conversions[name]
	if value, ok := t.known(); ok {
		converted, err := convert.Convert(value, want)
		if err != nil {
			return null, mismatch(t, want)
		}
		return fromValue(converted), nil
	}
	if want.IsPrimitiveType() {
		code, err := primitive(t, valueType{Type: want})
		return computed(code, want), err
	}
	t.isSet = want.IsSetType()
	return t, nil
}

// length refuses a list of instances, since Pulumi's generators take its length for an output. Their loop is then unrolled.
func length(t term) (term, error) {
	if text, ok := t.knownAs(cty.String); ok {
		count, err := stdlib.Strlen(text)
		return fromValue(count), err
	}
	switch {
	case t.mayBeEmpty:
		return null, errAbsentBlock
	case t.isSet && !t.valueType().IsSetType():
		// Only a known list has lost its duplicates.
		if _, isKnown := t.known(); !isKnown {
			return null, lacksFunction("toset")
		}
	}
	if t.kind == listTerm || t.kind == objectTerm {
		return fromValue(cty.NumberIntVal(int64(len(t.items)))), nil
	}
	t.expect(valueType{Type: cty.List(cty.String)})
	if typ := t.valueType(); (!typ.IsListType() && !typ.IsSetType()) || t.isResource || t.ofInstances {
		return null, lacksFunction("length")
	}
	return computedInteger(Call("length", t.code)), nil
}

// element wraps round at the end of the list, which an index does not.
func element(list, index term) (term, error) {
	number, isKnown := index.knownAs(cty.Number)
	if isKnown && list.kind == listTerm && len(list.items) > 0 {
		return list.index(fromValue(number.Modulo(cty.NumberIntVal(int64(len(list.items))))))
	}
	if list.kind != computedTerm || (isKnown && number.AsBigFloat().Sign() == 0) {
		return list.index(index)
	}
	size, err := length(list)
	if err != nil {
		return null, lacksFunction("element")
	}
	code, err := primitive(index, valueType{Type: cty.Number, integer: true})
	if err != nil {
		return null, err
	}
	return list.index(computedInteger(code + " % " + size.code))
}

func isInHome(name term) bool {
	text, ok := name.knownAs(cty.String)
	return ok && strings.HasPrefix(text.AsString(), "~")
}

// homeFile makes a setting of a file such as ~/.ssh/id_rsa.pub, since only Terraform's functions expand the tilde.
func (m *module) homeFile(function, name string) (term, error) {
	if function != "file" {
		return null, lacksFunction(function)
	}
	key := "file." + name
	if m.declarations[key] == nil {
		value := m.newSetting(Setting{Description: "The contents of " + name + "."}, cty.String, path.Base(name))
		m.declarations[key] = &declaration{started: true, done: true, value: value}
	}
	return m.declarations[key].value, nil
}

// join writes a template if the number of elements is known.
func (m *module) join(arguments []term) (term, error) {
	separator, list := arguments[0], arguments[1]
	if list.kind == listTerm {
		var parts []term
		for i, item := range list.items {
			if i > 0 {
				parts = append(parts, separator)
			}
			parts = append(parts, item)
		}
		return m.template(parts)
	}
	list.expect(valueType{Type: cty.List(cty.String)})
	if typ := list.valueType(); !typ.IsCollectionType() || typ.IsMapType() || typ.ElementType() != cty.String {
		return null, mismatch(list, cty.List(cty.String))
	}
	code, err := primitive(separator, valueType{Type: cty.String})
	return computed(Call("join", code, list.code), cty.String), err
}

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// format writes a template. A computed argument must have a verb that only inserts it.
func (m *module) format(arguments []term) (term, error) {
	pattern, ok := arguments[0].knownAs(cty.String)
	if !ok || strings.Contains(pattern.AsString(), "%[") {
		return null, lacksFunction("format")
	}
	var parts []term
	text, rest, end := pattern.AsString(), arguments[1:], 0
	for _, span := range formatVerb.FindAllStringIndex(text, -1) {
		verb := text[span[0]:span[1]]
		parts, end = append(parts, fromValue(cty.StringVal(text[end:span[0]]))), span[1]
		if verb == "%%" {
			parts = append(parts, fromValue(cty.StringVal("%")))
			continue
		}
		if len(rest) == 0 {
			return null, lacksFunction("format")
		}
		part, folded, err := fold("format", stdlib.FormatFunc, []term{fromValue(cty.StringVal(verb)), rest[0]})
		if !folded && (verb == "%s" || verb == "%d" || verb == "%v") {
			part = rest[0]
		} else if !folded || err != nil {
			return null, lacksFunction("format")
		}
		parts, rest = append(parts, part), rest[1:]
	}
	return m.template(append(parts, fromValue(cty.StringVal(text[end:]))))
}

// combine concatenates literal lists, or merges literal maps, whose items may be computed.
func combine(name string, arguments []term) (term, error) {
	result := listOf()
	if name == "merge" {
		result.kind = objectTerm
	}
	for _, argument := range arguments {
		if argument.kind != result.kind {
			return null, lacksFunction(name)
		}
		if result.kind == listTerm {
			result.items = append(result.items, argument.items...)
		}
		for i, key := range argument.keys {
			result.set(key, argument.items[i])
		}
	}
	return result, nil
}

// replace takes a pattern between slashes as a regular expression, as Terraform does.
func replace(arguments []term) (term, error) {
	f := stdlib.ReplaceFunc
	if pattern, ok := arguments[1].knownAs(cty.String); ok {
		if text := pattern.AsString(); len(text) > 1 && text[0] == '/' && text[len(text)-1] == '/' {
			f, arguments[1] = stdlib.RegexReplaceFunc, fromValue(cty.StringVal(text[1:len(text)-1]))
		}
	}
	if result, folded, err := fold("replace", f, arguments); folded {
		return result, err
	}
	return null, lacksFunction("replace")
}
