package program

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
)

// Expr is the source of a PCL expression.
type Expr string

// Property is a member of an object, an input of a resource, or an option.
type Property struct {
	Name  string
	Value Expr
}

// Resource declares a resource.
type Resource struct {
	// Identifier is what the program calls the resource, and Name what the stack does.
	Identifier, Name string
	Token            string
	Comment          string
	Inputs           []Property
	// Options are PCL's: range, provider, dependsOn, protect, ignoreChanges and so on.
	Options []Property
}

// Setting declares a value of the stack's configuration.
type Setting struct {
	// Identifier is also the setting's key.
	Identifier string
	// Type is a PCL type, such as string or list(int).
	Type        string
	Description string
	// Default is empty for a setting that must be given.
	Default Expr
	Secret  bool
}

// statement is the source of one declaration.
type statement struct {
	source string
	// optional is the identifier of a declaration that is left out unless a later one uses it, as Go demands.
	optional string
}

// Builder puts a PCL program together. The zero Builder is empty and ready for use.
type Builder struct {
	settings, body []statement
	// taken holds the identifiers in use, in lower case, since each language changes their case in its own way.
	taken map[string]bool
}

// reservedNames mean something to PCL, or are used by the code that the generators write around a program.
var reservedNames = strings.Fields(`args base64 cfg config crypto ctx dict entry enumerate err error exports false float fmt fs
	hashlib index input inputs int invoke json key len list module null open os output param pulumi range read require self
	sha1 sorted str strings true undefined val value`)

// Reserve keeps names from being used as identifiers, such as those of packages and modules that a program imports.
func (b *Builder) Reserve(names ...string) {
	if b.taken == nil {
		b.taken = map[string]bool{}
		b.Reserve(reservedNames...)
	}
	for _, name := range names {
		b.taken[strings.ToLower(identifier(name))] = true
	}
}

// Identifier returns an unused identifier, made of the first candidate that is free, or else of the last and a number.
// A candidate may be any text.
func (b *Builder) Identifier(candidates ...string) string {
	b.Reserve()
	var name string
	for _, candidate := range candidates {
		if name = identifier(candidate); !b.taken[strings.ToLower(name)] {
			break
		}
	}
	free := name
	for n := 2; b.taken[strings.ToLower(free)]; n++ {
		free = name + strconv.Itoa(n)
	}
	b.taken[strings.ToLower(free)] = true
	return free
}

// identifier makes one camel-case word of the ASCII letters and digits in a text.
func identifier(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) })
	name := tokenname.LowerFirst(tokenname.Camel(strings.Join(words, "_")))
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "n" + name
	}
	return name
}

// AddSetting declares a setting, if the program comes to use it. Settings go first, whenever they are added.
func (b *Builder) AddSetting(setting Setting) {
	var attributes []Property
	if setting.Description != "" {
		attributes = append(attributes, Property{"description", String(strings.Join(commentLines(setting.Description), " "))})
	}
	if setting.Default != "" {
		attributes = append(attributes, Property{"default", setting.Default})
	}
	if setting.Secret {
		attributes = append(attributes, Property{"secret", "true"})
	}
	source := fmt.Sprintf("config %s %s %s\n", String(setting.Identifier), String(setting.Type), Object(attributes))
	b.settings = append(b.settings, statement{source, setting.Identifier})
}

// AddLocal gives a value an identifier, if the program comes to use it.
func (b *Builder) AddLocal(identifier string, value Expr) {
	b.body = append(b.body, statement{fmt.Sprintf("%s = %s\n", identifier, value), identifier})
}

// AddInvoke calls a package's function, and gives the result an identifier.
func (b *Builder) AddInvoke(identifier, comment, token string, arguments ...Expr) {
	b.add(comment, "%s = %s\n", identifier, Call("invoke", append([]Expr{String(token)}, arguments...)...))
}

// AddResource declares a resource.
func (b *Builder) AddResource(resource Resource) {
	var body strings.Builder
	for _, input := range resource.Inputs {
		fmt.Fprintf(&body, "%s = %s\n", input.Name, input.Value)
	}
	if len(resource.Options) > 0 {
		fmt.Fprintf(&body, "options %s\n", Object(resource.Options))
	}
	b.add(resource.Comment, "resource %s %s {\n__logicalName = %s\n%s}\n",
		String(resource.Identifier), String(resource.Token), String(resource.Name), &body)
}

// AddOutput exports a value from the stack under a name.
func (b *Builder) AddOutput(name, comment string, value Expr) {
	b.add(comment, "output %s {\n__logicalName = %s\nvalue = %s\n}\n", String(b.Identifier(name, name+"_output")), String(name), value)
}

func (b *Builder) add(comment, format string, arguments ...any) {
	var source strings.Builder
	for _, line := range commentLines(comment) {
		fmt.Fprintf(&source, "// %s\n", line)
	}
	fmt.Fprintf(&source, format, arguments...)
	b.body = append(b.body, statement{source: source.String()})
}

// Source returns the program's PCL.
func (b *Builder) Source() string {
	var kept []string
	used := map[string]bool{}
	for _, s := range slices.Backward(slices.Concat(b.settings, b.body)) {
		if s.optional != "" && !used[s.optional] {
			continue
		}
		kept = append(kept, s.source)
		for _, name := range identifiersIn(s.source) {
			used[name] = true
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "")
}

// identifiersIn lists the declarations and functions that some code names.
func identifiersIn(code string) (names []string) {
	tokens, _ := hclsyntax.LexConfig([]byte(code), "", hcl.InitialPos)
	for i, token := range tokens {
		// An identifier after a dot, or before an equals sign, is the name of a property.
		if token.Type == hclsyntax.TokenIdent && tokens[i+1].Type != hclsyntax.TokenEqual && (i == 0 || tokens[i-1].Type != hclsyntax.TokenDot) {
			names = append(names, string(token.Bytes))
		}
	}
	return names
}

// commentLines splits a text at everything that some language takes for the end of a line.
func commentLines(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, "\t", " "), func(r rune) bool { return !unicode.IsGraphic(r) })
}

// String returns the literal for a text.
func String(text string) Expr { return literal(cty.StringVal(text)) }

func literal(value cty.Value) Expr { return Expr(hclwrite.TokensForValue(value).Bytes()) }

// List returns the literal for a list.
func List(items []Expr) Expr { return "[" + joinExprs(items) + "]" }

// Object returns the literal for an object or a map.
func Object(properties []Property) Expr {
	var out strings.Builder
	out.WriteString("{\n")
	for _, property := range properties {
		key := Expr(property.Name)
		if !isPlainKey(property.Name) {
			key = String(property.Name)
		}
		fmt.Fprintf(&out, "%s = %s\n", key, property.Value)
	}
	return Expr(out.String() + "}")
}

func isPlainKey(key string) bool {
	return hclsyntax.ValidIdentifier(key) && !strings.Contains(key, "-") && key != "for" && key != "null" && key != "true" && key != "false"
}

// Call returns the call of one of PCL's functions.
func Call(function string, arguments ...Expr) Expr {
	return Expr(function) + "(" + joinExprs(arguments) + ")"
}

func joinExprs(items []Expr) Expr {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return Expr(strings.Join(texts, ", "))
}
