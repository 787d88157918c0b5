package adopt

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// expresser writes one input, setting or output as code. Each method also returns the value as that code will give it,
// with the secret marks where the program puts them, which is how the stack must store it.
type expresser struct {
	*converter
	finder finder
	// subject is the Terraform address that the value belongs to.
	subject  string
	isOutput bool
	// used holds the resources that the code refers to.
	used []*instance
	// namesFile says that some text is the path of a file in the Terraform folder.
	namesFile bool
	// hasNullMember says that some object or typed list has a member that is null.
	hasNullMember bool
}

// noteFiles warns of a property that names a file. The file is not copied, since it may hold a secret.
func (e *expresser) noteFiles(key resource.PropertyKey) {
	if e.namesFile {
		e.notef(e.subject, "%s names a file in the Terraform folder; put the file at the same place in the project, or change the path", key)
	}
}

// express writes a value. The name is what a setting for it would be called, and the shape is nil for an output.
func (e *expresser) express(name string, s *shape.Shape, v resource.PropertyValue, inSecret bool) (program.Expr, resource.PropertyValue) {
	v, isSecret := marshal.Unwrap(v)
	isSecret = isSecret || inSecret
	for s != nil && s.Flat {
		s = s.Elem
	}
	v = e.withoutNulls(s, v)
	switch {
	case v.IsComputed():
		key := e.addSetting(name, s)
		e.Unset = append(e.Unset, key)
		e.notef(e.subject, "the provider needs a value that the state does not keep; give it with `pulumi config set --secret %s`", key)
		return program.Expr(key), resource.NewNullProperty()
	case v.IsArray():
		codes, elems := make([]program.Expr, len(v.ArrayValue())), make([]resource.PropertyValue, len(v.ArrayValue()))
		for i, elem := range v.ArrayValue() {
			codes[i], elems[i] = e.express(fmt.Sprint(name, "-", i), partShape(s, ""), elem, isSecret)
		}
		return program.List(codes), resource.NewProperty(elems)
	case v.IsObject() && isSecret && e.hidesKeys(s, v):
		return e.secretSetting(name, s, v), resource.MakeSecret(v)
	case v.IsObject():
		var codes []program.Property
		members := resource.PropertyMap{}
		for _, key := range v.ObjectValue().StableKeys() {
			e.hasNullMember = e.hasNullMember || v.ObjectValue()[key].IsNull()
			property := program.Property{Name: string(key)}
			property.Value, members[key] = e.express(name+"-"+string(key), partShape(s, key), v.ObjectValue()[key], isSecret)
			codes = append(codes, property)
		}
		return e.builder.Map(codes, e.Language), resource.NewProperty(members)
	}
	return e.scalar(name, s, v, isSecret)
}

// withoutNulls takes the nulls out of a typed collection, since no SDK's type allows them.
func (e *expresser) withoutNulls(s *shape.Shape, v resource.PropertyValue) resource.PropertyValue {
	isNull := func(part resource.PropertyValue) bool {
		found := marshal.Bare(part).IsNull()
		e.hasNullMember = e.hasNullMember || found
		return found
	}
	switch {
	case s == nil || s.Elem == nil:
	case v.IsArray():
		return resource.NewProperty(slices.DeleteFunc(slices.Clone(v.ArrayValue()), isNull))
	case v.IsObject():
		entries := v.ObjectValue().Copy()
		maps.DeleteFunc(entries, func(_ resource.PropertyKey, entry resource.PropertyValue) bool { return isNull(entry) })
		return resource.NewProperty(entries)
	}
	return v
}

func partShape(s *shape.Shape, key resource.PropertyKey) *shape.Shape {
	switch {
	case s == nil:
		return nil
	case s.Elem != nil:
		return s.Elem
	}
	return s.Member(key)
}

// hidesKeys reports whether a secret object becomes one setting, so that its keys are not in the program either. That is
// so for a map of strings with no reference in it.
func (e *expresser) hidesKeys(s *shape.Shape, v resource.PropertyValue) bool {
	if s == nil || s.Kind != tfshim.Map || s.Elem.Kind != tfshim.String || len(v.ObjectValue()) == 0 {
		return false
	}
	for _, entry := range v.ObjectValue() {
		if entry = marshal.Bare(entry); !entry.IsString() || slices.ContainsFunc(e.finder.split(entry.StringValue()), isReference) {
			return false
		}
	}
	return true
}

func isReference(p part) bool { return p.target != nil }

func (e *expresser) scalar(name string, s *shape.Shape, v resource.PropertyValue, isSecret bool) (program.Expr, resource.PropertyValue) {
	l, isLeaf := leafOf(v)
	parts := []part{{text: l.text}}
	e.namesFile = e.namesFile || isLeaf && e.Config.HasFile(l.text)
	// An output of the stack takes anything, and an element of a collection must be there.
	isOptional := e.isOutput || s != nil && s.TerraformName != "" && !s.Required
	if r, found := e.finder.whole(l, isOptional); isLeaf && found {
		parts[0].reference = r
	} else if isLeaf && !l.isNumber {
		parts = e.finder.split(l.text)
	}
	isSecret = isSecret || slices.ContainsFunc(parts, func(p part) bool { return isLeaf && !isReference(p) && e.finder.reveals(p.text) })
	switch {
	case slices.ContainsFunc(parts, isReference):
	case isSecret && (isLeaf || v.IsBool()):
		return e.secretSetting(name, s, v), resource.MakeSecret(v)
	default:
		return program.Literal(v), v
	}

	pieces, isCodeSecret := make([]program.Piece, len(parts)), false
	for i, p := range parts {
		switch {
		case isReference(p):
			pieces[i].Code, isCodeSecret = p.code(), isCodeSecret || p.isSecret
			e.used = append(e.used, p.target)
		// Nothing says which part of a secret string made it so.
		case isSecret && !isSeparator(p.text):
			pieces[i].Code, isCodeSecret = e.secretSetting(fmt.Sprint(name, "-part-", i+1), nil, resource.NewProperty(p.text)), true
		default:
			pieces[i].Text = p.text
		}
	}
	code := program.Template(pieces)
	if isSecret && !isCodeSecret && (s == nil || !s.Secret) {
		code = program.Call("secret", code)
	}
	if isSecret || isCodeSecret {
		v = resource.MakeSecret(v)
	}
	return code, v
}

func isSeparator(text string) bool {
	return len(text) <= 3 && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// secretSetting moves a value into the stack's configuration, and returns the code that reads it.
func (e *expresser) secretSetting(name string, s *shape.Shape, v resource.PropertyValue) program.Expr {
	kind := "string"
	switch {
	case v.IsBool():
		kind = "bool"
	case v.IsNumber() && s != nil && s.Integer:
		kind = "int"
	case v.IsNumber():
		kind = "number"
	case v.IsObject():
		kind = "map(string)"
	}
	key := e.builder.Identifier(name)
	e.builder.AddSetting(program.Setting{Identifier: key, Type: kind, Secret: true})
	code := program.Expr(key)
	if e.Language == program.YAML && v.IsString() && isRetypedByYAML(v.StringValue()) {
		code, v = program.Call("fromBase64", code), resource.NewProperty(base64.StdEncoding.EncodeToString([]byte(v.StringValue())))
	}
	e.StackConfig[resource.PropertyKey(e.Project+":"+key)] = resource.MakeSecret(marshal.Plain(v))
	return code
}

// isRetypedByYAML reports whether a YAML program would get another value for a text in the stack's configuration. Its
// host parses each text that it can, whatever type is declared.
func isRetypedByYAML(text string) bool {
	_, notNumber := strconv.ParseFloat(text, 64)
	_, notBool := strconv.ParseBool(text)
	return notNumber == nil || notBool == nil || json.Valid([]byte(text))
}

// addSetting declares a secret setting that the user must give.
func (e *expresser) addSetting(name string, s *shape.Shape) (key string) {
	kind := "any"
	if s != nil && s.IsPrimitive() {
		kind = s.Type.FriendlyName()
	}
	key = e.builder.Identifier(name)
	e.builder.AddSetting(program.Setting{Identifier: key, Type: kind, Secret: true})
	return key
}
