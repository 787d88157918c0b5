// Package client calls a provider with cty values, and turns its diagnostics and panics into errors.
package client

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Client calls a provider about one resource, data source or configuration.
// An error that the provider reports is a marshal.Problems.
type Client struct {
	Server tfshim.Server
	Entity *shape.Entity
	// Warn takes each warning that the provider reports.
	Warn func(marshal.Problem)
}

// call makes one call. A panic in a linked provider fails only that call.
func call[Request, Response any](ctx context.Context, method func(context.Context, *Request) (*Response, error), request *Request) (response *Response, err error) {
	defer recoverProvider(&err)
	if response, err = method(ctx, request); err == nil && response == nil {
		err = errors.New("the provider returned no response")
	}
	return response, err
}

func recoverProvider(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the provider panicked, which is a bug in the provider: %v\n\n%s", cause, debug.Stack())
	}
}

// report passes on the warnings among diagnostics, and returns the errors.
func (c Client) report(diagnostics []*tfprotov6.Diagnostic) error {
	var problems marshal.Problems
	for _, d := range diagnostics {
		if d == nil {
			continue
		}
		problem := marshal.Problem{Path: PulumiPath(c.Entity.Root, ctyPath(d.Attribute)), Cause: strings.TrimSpace(d.Summary)}
		if detail := strings.TrimSpace(d.Detail); detail != "" && detail != problem.Cause {
			problem.Cause += ": " + detail
		}
		if d.Severity == tfprotov6.DiagnosticSeverityWarning {
			c.Warn(problem)
		} else {
			problems = append(problems, problem)
		}
	}
	return problems.Err()
}

// ctyPath converts a path as far as the wire would carry it, which is up to a set.
func ctyPath(path *tftypes.AttributePath) (converted cty.Path) {
	for _, step := range path.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			converted = converted.GetAttr(string(step))
		case tftypes.ElementKeyString:
			converted = converted.IndexString(string(step))
		case tftypes.ElementKeyInt:
			converted = converted.IndexInt(int(step))
		default:
			return converted
		}
	}
	return converted
}

// PulumiPath gives as much of a Terraform path as has a Pulumi one. It stops at a set, and at a secret.
func PulumiPath(s *shape.Shape, path cty.Path) (converted resource.PropertyPath) {
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			if s.Kind != tfshim.Object || s.TerraformMember(step.Name) == nil {
				return converted
			}
			s = s.TerraformMember(step.Name)
			converted = append(converted, string(s.Name))
		case cty.IndexStep:
			switch {
			case s.Flat:
			case s.Kind == tfshim.List && step.Key.Type() == cty.Number:
				index, _ := step.Key.AsBigFloat().Int64()
				converted = append(converted, int(index))
			case s.Kind == tfshim.Map && step.Key.Type() == cty.String && !s.Secret:
				converted = append(converted, step.Key.AsString())
			default:
				return converted
			}
			s = s.Elem
		}
	}
	return converted
}

// encode writes a value. The engine builds its values from the shape, so a failure is a bug in Trestle.
func encode(s *shape.Shape, v cty.Value) *tfprotov6.DynamicValue {
	data, err := msgpack.Marshal(v, s.Type)
	if err != nil {
		panic(fmt.Errorf("encoding a value for the provider: %w", err))
	}
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func decode(s *shape.Shape, encoded *tfprotov6.DynamicValue) (v cty.Value, err error) {
	switch {
	case encoded == nil || len(encoded.MsgPack)+len(encoded.JSON) == 0:
		return cty.NullVal(s.Type), nil
	case len(encoded.MsgPack) > 0:
		v, err = msgpack.Unmarshal(encoded.MsgPack, s.Type)
	default:
		v, err = ctyjson.Unmarshal(encoded.JSON, s.Type)
	}
	if err != nil {
		var at cty.PathError
		errors.As(err, &at)
		cause := fmt.Sprintf("the provider returned a value that does not fit its own schema, which is a bug in the provider: %v", err)
		return cty.NullVal(s.Type), marshal.Problems{{Path: PulumiPath(s, at.Path), Cause: cause}}
	}
	return values.Hold(s, v), nil
}
