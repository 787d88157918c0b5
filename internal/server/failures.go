package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// inputFailures is failures for the inputs of a resource or provider. Each names its property in its reason. Given a
// property, the engine would print the program's value for it: "{<nil>}" for any that is nested, missing or generated,
// and the plain text of one that only the schema calls sensitive.
func (c *call) inputFailures(err error) ([]*pulumirpc.CheckFailure, error) {
	failures, err := c.failures(err)
	for _, failure := range failures {
		if failure.Property != "" {
			failure.Property, failure.Reason = "", "property "+failure.Property+": "+failure.Reason
		}
	}
	return failures, err
}

// withUnsetSettings adds to a provider's refusal of its configuration the required settings that it was left to find
// itself, as in an environment variable. Its own message gives them by their Terraform names, if at all.
func (c *call) withUnsetSettings(err error, root *shape.Shape, settings resource.PropertyMap) error {
	var commands []string
	for _, member := range root.Members {
		if member.Required && member.HasDefault && marshal.Bare(settings[member.Name]).IsNull() {
			commands = append(commands, fmt.Sprintf("`pulumi config set %s:%s`", c.catalog.Name, member.Name))
		}
	}
	var problems shape.Problems
	if len(commands) == 0 || !errors.As(err, &problems) {
		return err
	}
	problems[len(problems)-1].Cause += "\nA required setting that the provider does not find in its environment must be set: " +
		strings.Join(commands, ", ") + ", or the input of an explicit provider"
	return problems
}
