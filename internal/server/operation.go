package server

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// operation is an RPC on one resource.
type operation struct {
	*call
	resource *shape.Resource
	provider client.Client
	assets   *marshal.Assets
	origins  marshal.Origins
}

type resourceRequest interface {
	GetUrn() string
	GetType() string
}

// operate is handle for a request about a resource. The resource of an action is served without the body.
func operate[Response any](ctx context.Context, s *Server, request resourceRequest, body func(*operation) (*Response, error)) (*Response, error) {
	urn, token, subject := resource.URN(request.GetUrn()), request.GetType(), request.GetType()
	if urn.IsValid() {
		token = string(urn.Type())
		subject = fmt.Sprintf("%s %q", token, urn.Name())
	}
	return handle(ctx, s, urn, subject, func(c *call) (*Response, error) {
		if compile := c.catalog.actions()[token]; compile != nil {
			message, err := c.serveAction(compile, request)
			response, _ := any(message).(*Response)
			return response, err
		}
		compiled, err := c.catalog.resource(token)
		if err != nil {
			return nil, err
		}
		c.root = compiled.Root
		o := &operation{call: c, resource: compiled, provider: c.client(&compiled.Entity), assets: marshal.NewAssets(), origins: marshal.Origins{}}
		if compiled.Root.Has(shape.Assets) {
			o.provider.Server = exactContents{c.catalog.Info.P, o.assets}
		}
		o.noteStoredPlaceholder(request)
		response, err := body(o)
		if err != nil && compiled.Root.Has(shape.Defaults) {
			err = o.explainNames(request, err)
		}
		return response, err
	})
}

// withDefaults returns inputs with their defaults, and learns their secrets.
func (c *call) withDefaults(defaults inputs.Defaults, root *shape.Shape, given resource.PropertyMap) (resource.PropertyMap, shape.Problems) {
	if defaults.Settings == nil {
		defaults.Settings = *c.server.config.Load()
	}
	filled, problems := defaults.Apply(c.ctx, root, given)
	c.masker.Learn(root, filled)
	return filled, problems
}

// configOf returns the Terraform config that inputs stand for.
func configOf(root *shape.Shape, inputs resource.PropertyMap, mode marshal.Mode, assets *marshal.Assets) (cty.Value, error) {
	config, problems := marshal.ToTerraform(root, resource.NewProperty(inputs), mode, assets)
	return normalize.Blocks(root.Field, config), problems.Err()
}

// config reads inputs that have been checked, perhaps by an earlier provider.
func (o *operation) config(inputs resource.PropertyMap) (cty.Value, error) {
	config, problems := o.encoder().Value(o.resource.Root, resource.NewProperty(inputs))
	return normalize.Blocks(o.resource.Root.Field, config), problems.Err()
}

func (o *operation) encoder() marshal.Encoder {
	return marshal.Encoder{Mode: marshal.Lenient, Assets: o.assets, Origins: o.origins}
}

// learnAssets notes the contents of the assets in some inputs, for the state that has or is to have them.
func (o *operation) learnAssets(inputs resource.PropertyMap) {
	if o.resource.Root.Has(shape.Assets) {
		_, _ = o.config(inputs) // a fault in them is reported where they are used
	}
}

func (o *operation) refreshesBeforeUpdate() bool {
	return o.catalog.Info.RefreshBeforeUpdate || o.resource.Info.RefreshBeforeUpdate
}
