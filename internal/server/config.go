package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// configure is handle for a request about the provider's configuration.
func configure[Response any](ctx context.Context, s *Server, urn string, body func(*call, *shape.Entity) (*Response, error)) (*Response, error) {
	return handle(ctx, s, resource.URN(urn), "provider "+s.catalog.Load().Name, func(c *call) (*Response, error) {
		entity, err := c.catalog.config()
		if err != nil {
			return nil, err
		}
		return body(c, entity)
	})
}

// CheckConfig validates the provider's configuration, and returns it as it is stored.
func (s *Server) CheckConfig(ctx context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return configure(ctx, s, request.GetUrn(), func(c *call, entity *shape.Entity) (*pulumirpc.CheckResponse, error) {
		news := c.inputs(request.GetNews())
		if c.err != nil {
			return nil, c.err
		}
		checked, err := c.checkConfig(entity, news, c.stored(request.GetOlds()))
		if err != nil {
			failures, err := c.inputFailures(err)
			return &pulumirpc.CheckResponse{Inputs: request.GetNews(), Failures: failures}, err
		}
		stored := encodeConfig(checked)
		for key, v := range news {
			if isEngineKey(entity.Root, key) {
				stored[key] = v
			}
		}
		return &pulumirpc.CheckResponse{Inputs: wire(stored)}, nil
	})
}

func (c *call) checkConfig(entity *shape.Entity, news, olds resource.PropertyMap) (resource.PropertyMap, error) {
	given, filled, err := c.settings(entity.Root, news)
	if err = cmp.Or(err, c.placeholderProblems(entity.Root, news, olds).Err()); err != nil {
		return nil, err
	}
	// The engine takes the marks off before CheckConfig, so any setting that the provider quotes may be a secret.
	c.masker.AssumeSecret(entity.Root, given)
	if callback := c.preConfigure(); callback != nil {
		edited := marshal.PlainMap(given)
		if err := callback(edited, configView{entity.Root, filled}); err != nil {
			return nil, err
		}
		edited, _ = c.mark(entity.Root, edited, secrets.Sources{Inputs: given})
		if given, filled, err = c.settings(entity.Root, edited); err != nil {
			return nil, err
		}
	}
	config, err := configOf(entity.Root, filled, marshal.Strict, nil)
	if err != nil {
		return nil, err
	}
	upstream, config := withoutExtraConfig(entity, config)
	err = c.withUnsetSettings(c.client(upstream).ValidateProvider(c.ctx, config), upstream.Root, filled)
	// Defaults are stored or not as Pulumi's own bridge does it, so that a stack can go back to it unchanged.
	if entity.Schema.LinkedSDK {
		filled = given
	}
	return filled, err
}

// settings decodes the provider's inputs, and returns them without and with the author's defaults.
func (c *call) settings(root *shape.Shape, encoded resource.PropertyMap) (given, filled resource.PropertyMap, err error) {
	given, problems := decodeConfig(root, encoded)
	filled, more := c.withDefaults(inputs.Defaults{URN: c.urn, Settings: given}, root, given)
	given = secrets.MarkFields(root, resource.NewProperty(given)).ObjectValue()
	return given, filled, append(problems, more...).Err()
}

// configView is a configuration as a PreConfigureCallback sees it.
type configView struct {
	root     *shape.Shape
	settings resource.PropertyMap
}

func (v configView) IsSet(name string) bool {
	member := v.root.TerraformMember(name)
	return member != nil && !marshal.Bare(v.settings[member.Name]).IsNull()
}

// DiffConfig compares two configurations by value, however they are encoded.
func (s *Server) DiffConfig(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return configure(ctx, s, request.GetUrn(), func(c *call, entity *shape.Entity) (*pulumirpc.DiffResponse, error) {
		root := entity.Root
		olds, news := c.inputs(cmp.Or(request.GetOldInputs(), request.GetOlds())), c.inputs(request.GetNews())
		typed := func(encoded resource.PropertyMap) cty.Value {
			// What does not decode is CheckConfig's to report.
			_, settings, _ := c.settings(root, encoded)
			config, _ := configOf(root, settings, marshal.Lenient, nil)
			return config
		}
		before, after := typed(olds), typed(news)

		var changes []diff.Change
		report := func(key resource.PropertyKey, had, has, replace bool) {
			change := diff.Change{Path: resource.PropertyPath{string(key)}, Replace: replace && had, InOldInputs: true}
			if !had {
				change.Kind = diff.Add
			} else if !has {
				change.Kind = diff.Delete
			}
			changes = append(changes, change)
		}
		for i, member := range root.Members {
			if old, current := values.Member(root, before, i), values.Member(root, after, i); !values.Equal(old, current) {
				// A default that was not stored is today's, and says nothing of what the resources were made with.
				forces := member.Info.ForcesProviderReplace
				report(member.Name, !values.IsEmpty(old), !values.IsEmpty(current), forces != nil && *forces && olds.HasValue(member.Name))
			}
		}
		for _, key := range engineKeys {
			if root.Member(key) == nil && !olds[key].DeepEquals(news[key]) {
				report(key, olds.HasValue(key), news.HasValue(key), false)
			}
		}
		return diffResponse(changes), c.err
	})
}

// Configure configures the provider.
func (s *Server) Configure(ctx context.Context, request *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return configure(ctx, s, request.GetUrn(), func(c *call, entity *shape.Entity) (*pulumirpc.ConfigureResponse, error) {
		encoded := c.inputs(request.GetArgs())
		if request.GetArgs() == nil {
			for key, text := range request.GetVariables() { //nolint:staticcheck // all that an old engine sends
				encoded[resource.PropertyKey(key[strings.LastIndex(key, ":")+1:])] = resource.NewProperty(text)
			}
		}
		_, settings, err := c.settings(entity.Root, encoded)
		if err = cmp.Or(c.err, err); err != nil {
			return nil, err
		}
		config, err := configOf(entity.Root, settings, marshal.Lenient, nil)
		if err != nil {
			return nil, err
		}
		upstream, config := withoutExtraConfig(entity, config)
		s.keepSettings(entity.Root, settings)
		return &pulumirpc.ConfigureResponse{AcceptSecrets: true, SupportsPreview: true, SupportsAutonamingConfiguration: true},
			c.client(upstream).Configure(c.ctx, config)
	})
}

// keepSettings stores the configuration for later calls, and learns its secrets.
func (s *Server) keepSettings(root *shape.Shape, settings resource.PropertyMap) {
	s.config.Store(&settings)
	s.settings.Store(secrets.NewSettings(root, settings))
	s.masker.LearnSettings(s.settings.Load())
}

// Call answers the provider's one method, terraformConfig, with its configuration under Terraform's names.
// Any setting may be a credential, so each is secret.
func (s *Server) Call(ctx context.Context, request *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
	return configure(ctx, s, "", func(c *call, entity *shape.Entity) (*pulumirpc.CallResponse, error) {
		if method := "pulumi:providers:" + c.catalog.Name + "/terraformConfig"; request.GetTok() != method {
			return nil, fmt.Errorf("there is no method %q; the only one is %q", request.GetTok(), method)
		}
		config, err := configOf(entity.Root, *s.config.Load(), marshal.Lenient, nil)
		_, config = withoutExtraConfig(entity, config)
		result := marshal.Untyped(config).ObjectValue()
		maps.DeleteFunc(result, func(_ resource.PropertyKey, v resource.PropertyValue) bool { return v.IsNull() })
		returned := marshal.Rewrite(resource.NewProperty(result), marshal.Secret)
		return &pulumirpc.CallResponse{Return: wire(resource.PropertyMap{"result": returned})}, err
	})
}
