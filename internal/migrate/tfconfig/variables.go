package tfconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// Variables holds what Terraform takes as -var-file and -var.
type Variables struct {
	Files []string
	// Values are NAME=VALUE.
	Values []string
}

// givenValue is an expression from a file, or else text, whose meaning depends on the variable's type.
type givenValue struct {
	expression hcl.Expression
	text       string
}

// unreadValue is what a file that Terraform reads only with -var-file gives a variable.
type unreadValue struct {
	path       string
	expression hcl.Expression
}

// unread finds the other files of values, in the folder and two levels below it. A state does not say whether it was
// applied with one, and a provider with the wrong settings finds none of its objects. It returns nothing if the user
// has named a file, nor for a variable that has been given by name.
func (v Variables) unread(dir string) map[string][]unreadValue {
	if len(v.Files) > 0 {
		return nil
	}
	unread := map[string][]unreadValue{}
	for _, pattern := range []string{"*.tfvars*", "*/*.tfvars*", "*/*/*.tfvars*"} {
		paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".json")
			isAutomatic := name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
			if path = filepath.FromSlash(path); isAutomatic || path[0] == '.' || filepath.Ext(name) != ".tfvars" {
				continue
			}
			// A file that Terraform could not read has not been applied.
			if body, err := parseFile(filepath.Join(dir, path)); err == nil {
				attributes, _ := body.JustAttributes()
				for name, attribute := range attributes {
					unread[name] = append(unread[name], unreadValue{filepath.Join(dir, path), attribute.Expr})
				}
			}
		}
	}
	for _, entry := range v.Values {
		name, _, _ := strings.Cut(entry, "=")
		delete(unread, name)
	}
	return unread
}

// refuseDoubt returns an error if an unread file gives a variable of the root module another value.
func (c *Config) refuseDoubt(name string, v cty.Value) error {
	for _, other := range c.unread[name] {
		if !isConstant(other.expression, v) {
			return fmt.Errorf("var.%s has another value in %s; give that file with --var-file if it was applied, or else the value with --var", name, other.path)
		}
	}
	return nil
}

// refuseUndeclared catches a mistyped --var, which would leave the default in force.
func (v Variables) refuseUndeclared(root *module) error {
	for _, entry := range v.Values {
		if name, _, _ := strings.Cut(entry, "="); root.blocks["var."+name] == nil {
			return fmt.Errorf("--var: %w", root.lacks("var."+name))
		}
	}
	return nil
}

// read gathers the root module's values. A later one wins: the environment, terraform.tfvars, the .auto.tfvars files,
// the files that were named, and the values that were named.
func (v Variables) read(dir string) (map[string]givenValue, error) {
	given := map[string]givenValue{}
	for _, entry := range os.Environ() {
		if entry, isVariable := strings.CutPrefix(entry, "TF_VAR_"); isVariable {
			name, text, _ := strings.Cut(entry, "=")
			given[name] = givenValue{text: text}
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var standard, automatic []string
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), ".json"); name == "terraform.tfvars" {
			standard = append(standard, filepath.Join(dir, entry.Name()))
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			automatic = append(automatic, filepath.Join(dir, entry.Name()))
		}
	}
	for _, path := range slices.Concat(standard, automatic, v.Files) {
		body, err := parseFile(path)
		if err != nil {
			return nil, err
		}
		attributes, diagnostics := body.JustAttributes()
		if diagnostics.HasErrors() {
			return nil, firstError(diagnostics)
		}
		for name, attribute := range attributes {
			given[name] = givenValue{expression: attribute.Expr}
		}
	}
	for _, entry := range v.Values {
		name, text, found := strings.Cut(entry, "=")
		if !found {
			return nil, errors.New("--var takes NAME=VALUE")
		}
		given[name] = givenValue{text: text}
	}
	return given, nil
}

// variable returns the value of one of the module's variables.
func (m *module) variable(name string) (cty.Value, error) {
	declaration := m.blocks["var."+name]
	if declaration == nil {
		return cty.NilVal, m.lacks("var." + name)
	}
	declared := declaration.argument("type")
	want, defaults := cty.DynamicPseudoType, (*typeexpr.Defaults)(nil)
	if declared != nil {
		// A type in an old spelling, such as a bare "list", leaves the value as it is.
		if t, d, diagnostics := typeexpr.TypeConstraintWithDefaults(declared); !diagnostics.HasErrors() {
			want, defaults = t, d
		}
	}
	v, isGiven, err := m.givenTo(name, declared == nil || want.IsPrimitiveType())
	if err != nil {
		return cty.NilVal, err
	}
	if !isGiven || v.IsNull() && isConstant(declaration.argument("nullable"), cty.False) {
		fallback := declaration.argument("default")
		if fallback == nil {
			return cty.NilVal, fmt.Errorf("var.%s has no value", name)
		}
		if v, err = constant(fallback); err != nil {
			return cty.NilVal, err
		}
	}
	if m.parent == nil {
		if err := m.config.refuseDoubt(name, v); err != nil {
			return cty.NilVal, err
		}
	}
	if defaults != nil {
		v = defaults.Apply(v)
	}
	if v, err = convert.Convert(v, want); err != nil {
		return cty.NilVal, fmt.Errorf("the value of var.%s does not fit its type: %w", name, err)
	}
	if isConstant(declaration.argument("sensitive"), cty.True) || isConstant(declaration.argument("ephemeral"), cty.True) {
		v = v.Mark(tfstate.Sensitive)
	}
	return v, nil
}

// givenTo returns what the user, or the module's block, gives a variable.
func (m *module) givenTo(name string, takesText bool) (v cty.Value, isGiven bool, err error) {
	if m.parent != nil {
		expression := m.call.argument(name)
		if expression != nil {
			v, err = m.parent.evaluate(expression, nil)
		}
		return v, expression != nil, err
	}
	given, isGiven := m.config.given[name]
	switch {
	case !isGiven:
	case given.expression != nil:
		v, err = constant(given.expression)
	case takesText:
		v = cty.StringVal(given.text)
	default:
		v, err = ParseValue("the value of var."+name, given.text)
	}
	return v, isGiven, err
}

// ParseValue reads a constant in HCL's syntax. The name stands for it in errors.
func ParseValue(name, text string) (cty.Value, error) {
	if isTooDeep([]byte(text)) {
		return cty.NilVal, fmt.Errorf("%s is nested more than %d levels deep", name, MaxDepth)
	}
	expression, diagnostics := hclsyntax.ParseExpression([]byte(text), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, firstError(diagnostics)
	}
	return constant(expression)
}

func constant(expression hcl.Expression) (cty.Value, error) {
	v, diagnostics := expression.Value(nil)
	return v, firstError(diagnostics)
}

func isConstant(expression hcl.Expression, want cty.Value) bool {
	if expression == nil {
		return false
	}
	v, err := constant(expression)
	if err == nil {
		v, err = convert.Convert(v, want.Type())
	}
	return err == nil && v.RawEquals(want)
}
