package protocol

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// muxConfig is the configuration of all members together, and the type of each member's part.
type muxConfig struct {
	schema *tfshim.Schema
	parts  []cty.Type
}

func (m *mux) mergeConfig() (*muxConfig, error) {
	fields := map[string]*tfshim.Field{}
	merged := &muxConfig{schema: &tfshim.Schema{Root: &tfshim.Field{Kind: tfshim.Object, Form: tfshim.Block, Fields: fields}}}
	for i, member := range m.members {
		schema, err := member.ConfigSchema()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			merged.schema.Root.Description, merged.schema.LinkedSDK = schema.Root.Description, schema.LinkedSDK
		}
		merged.parts = append(merged.parts, schema.Root.Type())
		for _, name := range slices.Sorted(maps.Keys(schema.Root.Fields)) {
			field, first := schema.Root.Fields[name], fields[name]
			switch {
			case first == nil:
				fields[name] = field
			case !first.Type().Equals(field.Type()):
				return nil, fmt.Errorf("muxed providers disagree on the type of the configuration field %q: %#v, but %#v in provider %d",
					name, first.Type(), field.Type(), i+1)
			default:
				fields[name] = withSecrets(first, field)
			}
		}
	}
	return merged, nil
}

// withSecrets copies a field, making sensitive whatever is so in another of the same type.
func withSecrets(field, other *tfshim.Field) *tfshim.Field {
	merged := *field
	merged.Sensitive = field.Sensitive || other.Sensitive
	if field.Elem != nil {
		merged.Elem = withSecrets(field.Elem, other.Elem)
	}
	merged.Fields = maps.Clone(field.Fields)
	for name, member := range field.Fields {
		merged.Fields[name] = withSecrets(member, other.Fields[name])
	}
	return &merged
}

func (m *mux) ConfigSchema() (*tfshim.Schema, error) {
	config, err := m.config()
	if err != nil {
		return nil, err
	}
	return config.schema, nil
}

// splitConfig gives each member's part of the configuration.
func (m *mux) splitConfig(whole *tfprotov6.DynamicValue) ([]*tfprotov6.DynamicValue, error) {
	config, err := m.config()
	if err != nil {
		return nil, err
	}
	parts := make([]*tfprotov6.DynamicValue, len(m.members))
	if whole == nil {
		return parts, nil
	}
	value, err := msgpack.Unmarshal(whole.MsgPack, config.schema.Root.Type())
	if err != nil {
		return nil, fmt.Errorf("decoding the provider's configuration: %w", err)
	}
	for i, partType := range config.parts {
		if parts[i] = whole; value.IsNull() || !value.IsKnown() {
			continue
		}
		fields := map[string]cty.Value{}
		for name := range partType.AttributeTypes() {
			fields[name] = value.GetAttr(name)
		}
		encoded, err := msgpack.Marshal(cty.ObjectVal(fields), partType)
		if err != nil {
			return nil, fmt.Errorf("encoding the provider's configuration: %w", err)
		}
		parts[i] = &tfprotov6.DynamicValue{MsgPack: encoded}
	}
	return parts, nil
}

func (m *mux) ValidateProviderConfig(ctx context.Context, request *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	parts, err := m.splitConfig(request.Config)
	if err != nil {
		return nil, err
	}
	all := &tfprotov6.ValidateProviderConfigResponse{PreparedConfig: request.Config}
	for i, member := range m.members {
		response, err := member.ValidateProviderConfig(ctx, &tfprotov6.ValidateProviderConfigRequest{Config: parts[i]})
		if err != nil {
			return nil, err
		}
		all.Diagnostics = appendNew(all.Diagnostics, response.Diagnostics)
	}
	return all, nil
}

// ConfigureProvider stops at the first member that fails, since a later one may use what an earlier one set up.
func (m *mux) ConfigureProvider(ctx context.Context, request *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	parts, err := m.splitConfig(request.Config)
	if err != nil {
		return nil, err
	}
	all := &tfprotov6.ConfigureProviderResponse{}
	for i, member := range m.members {
		own := *request
		own.Config = parts[i]
		response, err := member.ConfigureProvider(ctx, &own)
		if err != nil {
			return nil, err
		}
		if all.Diagnostics = appendNew(all.Diagnostics, response.Diagnostics); protoschema.Error(all.Diagnostics) != nil {
			break
		}
	}
	return all, nil
}

// StopProvider reaches every member, whether or not one fails.
func (m *mux) StopProvider(ctx context.Context, request *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	var errs []error
	var refusals []string
	for _, member := range m.members {
		response, err := member.StopProvider(ctx, request)
		if errs = append(errs, err); response != nil && response.Error != "" {
			refusals = append(refusals, response.Error)
		}
	}
	return &tfprotov6.StopProviderResponse{Error: strings.Join(refusals, "\n")}, errors.Join(errs...)
}

// appendNew leaves out what an earlier member has already said.
func appendNew(all, more []*tfprotov6.Diagnostic) []*tfprotov6.Diagnostic {
	for _, d := range more {
		if d != nil && !slices.ContainsFunc(all, func(said *tfprotov6.Diagnostic) bool {
			return said.Severity == d.Severity && said.Summary == d.Summary && said.Detail == d.Detail && said.Attribute.Equal(d.Attribute)
		}) {
			all = append(all, d)
		}
	}
	return all
}
