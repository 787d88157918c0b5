package tfbridge

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/log"
)

type (
	// ConfigInfo is a setting that only the Pulumi package has.
	ConfigInfo = info.Config
	// PreConfigureCallbackWithLogger is a PreConfigureCallback that can log.
	PreConfigureCallbackWithLogger = info.PreConfigureCallbackWithLogger
	// CheckFailureError is an error of a callback that Pulumi shows against properties.
	CheckFailureError = info.CheckFailureError
	// CheckFailureErrorElement is one failure.
	CheckFailureErrorElement = info.CheckFailureErrorElement
	// PlanTransform edits a planned state.
	PlanTransform = info.PlanTransform
	// PlanTransformArgs is what a PlanTransform is given.
	PlanTransformArgs = info.PlanTransformArgs
	// Logger writes to Pulumi's log.
	Logger = log.Logger
)

// GetLogger returns the logger of a callback's context.
func GetLogger(ctx context.Context) Logger { return log.GetLogger(ctx) }

// StringValue returns a setting, or "" if it is not a known string.
func StringValue(vars resource.PropertyMap, name resource.PropertyKey) string {
	text, _ := marshal.Bare(vars[name]).V.(string)
	return text
}

// ConfigStringValue returns a setting. If that is absent or empty, it returns the first of the environment variables
// that is not empty, or "".
func ConfigStringValue(vars resource.PropertyMap, name resource.PropertyKey, variables []string) string {
	text := StringValue(vars, name)
	for _, variable := range variables {
		if text == "" {
			text = os.Getenv(variable)
		}
	}
	return text
}

// ConfigBoolValue is ConfigStringValue for a bool. A text is true if strconv.ParseBool says so.
func ConfigBoolValue(vars resource.PropertyMap, name resource.PropertyKey, variables []string) bool {
	value, isBool := marshal.Bare(vars[name]).V.(bool)
	if !isBool {
		value, _ = strconv.ParseBool(strings.TrimSpace(ConfigStringValue(vars, name, variables)))
	}
	return value
}

// ConfigArrayValue is ConfigStringValue for a list of strings. In a variable, semicolons separate them.
func ConfigArrayValue(vars resource.PropertyMap, name resource.PropertyKey, variables []string) (texts []string) {
	if setting := marshal.Plain(vars[name]); setting.IsArray() {
		for _, element := range setting.ArrayValue() {
			if element.IsString() {
				texts = append(texts, element.StringValue())
			}
		}
		return texts
	}
	return strings.FieldsFunc(ConfigStringValue(vars, name, variables), func(r rune) bool { return r == ';' })
}
