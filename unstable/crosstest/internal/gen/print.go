package gen

import (
	"fmt"
	"go/format"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

// Test writes the case as a Go test for the package crosstest_test.
func (c Case) Test(name string) string {
	source := fmt.Sprintf("func Test%s(t *testing.T) {\ncrosstest.Run(t, %s)\n}\n", name, c.arguments())
	formatted, err := format.Source([]byte(source))
	if err != nil {
		return source
	}
	return string(formatted)
}

// Programs writes the HCL and the Pulumi YAML of each step that has a configuration.
func (c Case) Programs() string {
	var text strings.Builder
	built := c.Build()
	subject, timeout := built.Subject, time.Duration(0)
	for i, s := range built.Steps {
		switch s.Op {
		case harness.Upgrade:
			subject = s.Subject
		case harness.CustomTimeouts:
			timeout = s.Timeout
		case harness.Apply, harness.Preview, harness.Import:
			s.Timeout = timeout
			yaml, err := s.YAML(subject)
			if err != nil {
				yaml = "# " + err.Error() + "\n"
			}
			fmt.Fprintf(&text, "# Step %[1]d (%[2]s), main.tf\n%[3]s\n# Step %[1]d (%[2]s), Pulumi.yaml\n%[4]s\n",
				i+1, s.Op, hclwrite.Format([]byte(s.HCL(memory.TypeName))), yaml)
		}
	}
	return text.String()
}

// arguments writes the subject and the steps, as arguments of crosstest.Run.
func (c Case) arguments() string {
	built, versions := c.build()
	text := versions[built.Subject].source() + ",\n"
	for _, s := range built.Steps {
		function, arguments := strings.ToUpper(string(s.Op[:1]))+string(s.Op[1:]), []string{}
		switch s.Op {
		case harness.Upgrade:
			arguments = append(arguments, versions[s.Subject].source())
		case harness.FailNext:
			function = "FailNext"
		case harness.CustomTimeouts:
			function, arguments = "CustomTimeouts", append(arguments, goSource(s.Timeout))
		case harness.Import:
			arguments = append(arguments, strconv.Quote(s.ImportID), hclSource(s.Config))
		case harness.Apply, harness.Preview, harness.Drift:
			arguments = append(arguments, hclSource(s.Config))
		}
		for _, entry := range s.IgnoreChanges {
			arguments = append(arguments, "`"+entry+"`")
		}
		call := fmt.Sprintf("crosstest.%s(%s)", function, strings.Join(arguments, ", "))
		if s.EndIfRewritten {
			call = "crosstest.EndIfRewritten(" + call + ")"
		}
		text += call + ",\n"
	}
	return text
}

func hclSource(body string) string {
	body = strings.TrimSpace(string(hclwrite.Format([]byte(body))))
	if strings.Contains(body, "\n") {
		body = strings.ReplaceAll("\n"+body, "\n", "\n\t\t\t")
	}
	return "`" + body + "`"
}

// goSource writes a schema as a Go expression. The Framework's schema package is named fwschema.
func goSource(v any) string { return source(reflect.ValueOf(v), true) }

func source(v reflect.Value, typed bool) string {
	if special := specialSource(v.Interface()); special != "" {
		return special
	}
	var parts []string
	switch v.Kind() {
	case reflect.Interface:
		if v.Elem().Kind() == reflect.Float64 {
			return fmt.Sprintf("float64(%v)", v.Elem())
		}
		return source(v.Elem(), true)
	case reflect.Pointer:
		if v.Elem().Kind() != reflect.Struct {
			return "new(" + source(v.Elem(), true) + ")"
		} else if typed {
			return "&" + source(v.Elem(), true)
		}
		return source(v.Elem(), false)
	case reflect.Func:
		return path.Base(runtime.FuncForPC(v.Pointer()).Name())
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); !f.IsZero() && (f.Kind() != reflect.Map || f.Len() > 0) {
				parts = append(parts, v.Type().Field(i).Name+": "+source(f, true))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, source(v.Index(i), false))
		}
	case reflect.Map:
		for key, entry := range v.Seq2() {
			parts = append(parts, fmt.Sprintf("\n%q: %s", key, source(entry, false)))
		}
		slices.Sort(parts)
		parts = append(parts, "\n")
	default:
		return fmt.Sprintf("%#v", v)
	}
	literal := "{" + strings.TrimPrefix(strings.Join(parts, ", "), ", ") + "}"
	if typed {
		return typeSource(v.Type()) + literal
	}
	return literal
}

func typeSource(t reflect.Type) string {
	named := t
	for named.Name() == "" {
		named = named.Elem()
	}
	name := strings.Replace(t.String(), "basetypes.", "types.", 1)
	if strings.HasSuffix(named.PkgPath(), "framework/resource/schema") {
		return strings.Replace(name, "schema.", "fwschema.", 1)
	}
	return name
}

// specialSource writes the values that are not composite literals, and returns "" for the rest.
func specialSource(v any) string {
	switch v := v.(type) {
	case schema.ValueType:
		return "schema." + v.String()
	case schema.SchemaConfigMode:
		return "schema.SchemaConfigModeAttr"
	case time.Duration:
		return fmt.Sprintf("%d * time.Second", v/time.Second)
	}
	t := reflect.TypeOf(v)
	pkg := path.Base(t.PkgPath())
	switch {
	case pkg == "basetypes" && t.NumField() == 0:
		return "types." + t.Name()
	case strings.HasPrefix(t.Name(), "requiresReplace"):
		return pkg + ".RequiresReplace()"
	case strings.HasPrefix(t.Name(), "useStateForUnknown"):
		return pkg + ".UseStateForUnknown()"
	case strings.HasSuffix(pkg, "default"):
		kind := strings.TrimSuffix(strings.TrimPrefix(t.Name(), "static"), "Default")
		return fmt.Sprintf("%s.Static%s(%#v)", pkg, kind, reflect.ValueOf(v).Field(0))
	}
	return ""
}
