package program

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
)

// Literal returns the code for a string, a number or a bool. Anything else is null.
func Literal(v resource.PropertyValue) Expr {
	switch v := v.V.(type) {
	case string:
		return String(v)
	case float64:
		return literal(cty.NumberFloatVal(v))
	case bool:
		return literal(cty.BoolVal(v))
	}
	return "null"
}

// Key is a step of a path that looks up a map's entry. A plain string names a property.
type Key string

var accessibleKey = regexp.MustCompile(`^[\w./:@ -]+$`)

// CanAccess reports whether every language's generator writes a step with this key correctly.
func CanAccess(key string) bool { return accessibleKey.MatchString(key) }

// Access returns the code for the value at a path below an identifier.
func Access(identifier string, path resource.PropertyPath) Expr {
	code := identifier
	for _, step := range path {
		switch step := step.(type) {
		case int:
			code += fmt.Sprintf("[%d]", step)
		case Key:
			code += fmt.Sprintf("[%s]", String(string(step)))
		case string:
			if isPlainKey(step) {
				code += "." + step
			} else {
				code += fmt.Sprintf("[%s]", String(step))
			}
		}
	}
	return Expr(code)
}

// Piece is a part of a string: its Code if it has any, and otherwise its Text.
type Piece struct {
	Text string
	Code Expr
}

// Template returns the code that joins some pieces. That of a single piece keeps its type.
func Template(pieces []Piece) Expr {
	var out strings.Builder
	for _, piece := range pieces {
		code := piece.Code
		if code == "" {
			code = String(piece.Text)
		}
		if len(pieces) == 1 {
			return code
		}
		fmt.Fprintf(&out, "${%s}", code)
	}
	return Expr(`"` + out.String() + `"`)
}

// Map is Object for keys that may be any text. YAML takes a key that starts with "fn::" for a call, so there such a key
// comes from a variable.
func (b *Builder) Map(entries []Property, language Language) Expr {
	if language != YAML || !slices.ContainsFunc(entries, func(entry Property) bool { return isCall(entry.Name) }) {
		return Object(entries)
	}
	var out strings.Builder
	for _, entry := range entries {
		key := String(entry.Name)
		if isCall(entry.Name) {
			variable := b.Identifier(entry.Name + " key")
			b.AddLocal(variable, key)
			key = Expr(`"${` + variable + `}"`)
		}
		fmt.Fprintf(&out, "%s = %s\n", key, entry.Value)
	}
	return Expr("{\n" + out.String() + "}")
}
