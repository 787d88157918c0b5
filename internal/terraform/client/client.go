// Package client calls a provider with cty values, and turns its diagnostics and panics into errors. It is the last
// step on a value's way in, where a config is encoded for an adapter, and the first on the way back.
package client

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Client calls a provider about one resource, data source or configuration.
// An error that the provider reports is a shape.Problems.
type Client struct {
	Server tfshim.Server
	Entity *shape.Entity
	// Warn takes each warning that the provider reports.
	Warn func(shape.Problem)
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
	var problems shape.Problems
	for _, d := range diagnostics {
		if d == nil {
			continue
		}
		problem := shape.Problem{Path: c.Entity.Root.PulumiPath(ctyPath(d.Attribute)), Cause: strings.TrimSpace(d.Summary)}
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
		return cty.NullVal(s.Type), shape.Problems{{Path: s.PulumiPath(at.Path), Cause: cause}}
	}
	return values.SetsToLists(s, v), nil
}
