package protoschema

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// NotFound is the error for a name that a provider does not have.
func NotFound(category tfshim.Category, name string) error {
	return fmt.Errorf("the provider has no %s named %q", category, name)
}

// Error joins the diagnostics that are errors. It is nil if there are none.
func Error(diagnostics []*tfprotov6.Diagnostic) error {
	var errs []error
	for _, d := range diagnostics {
		if d != nil && d.Severity == tfprotov6.DiagnosticSeverityError {
			errs = append(errs, errors.New(strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")))
		}
	}
	return errors.Join(errs...)
}

// CannotList is the answer of a provider that predates list resources.
func CannotList(name string) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  "Listing is not supported",
		Detail:   fmt.Sprintf("The provider does not implement list resources, so it cannot list %s.", name),
	}}
}
