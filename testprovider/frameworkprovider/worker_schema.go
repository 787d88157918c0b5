package frameworkprovider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

type attributes = map[string]schema.Attribute

func (worker) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "testprovider_worker"
}

func (worker) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Description = "A script that runs at the edge of the CDN."
	resp.Schema.Attributes = attributes{
		"id": schema.StringAttribute{
			Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
		},
		"name": schema.StringAttribute{
			Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			Description: "The worker's name. Changing it replaces the worker.",
		},
		"script":   schema.StringAttribute{Required: true, Description: "The code to run."},
		"settings": schema.DynamicAttribute{Optional: true, Description: "Any value, for the script to read."},
		"deploy_key": schema.StringAttribute{
			Optional: true, WriteOnly: true, Description: "The key that signs a deployment. Only its digest is kept.",
		},
		"limits": schema.SingleNestedAttribute{
			Optional: true, Description: "What one request may use.",
			Attributes: attributes{
				"cpu_ms":    schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(50)},
				"memory_mb": schema.Int64Attribute{Optional: true},
			},
		},
		"routes": schema.SetNestedAttribute{
			Optional: true, Description: "The requests that the worker handles.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"pattern":  schema.StringAttribute{Required: true},
				"priority": schema.Int64Attribute{Optional: true},
			}},
		},
		"bindings": schema.MapNestedAttribute{
			Optional: true, Description: "The services that the script may call, by name.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"service_url": schema.StringAttribute{Required: true},
				"password":    schema.StringAttribute{Optional: true, Sensitive: true},
			}},
		},
	}
	resp.Schema.Blocks = map[string]schema.Block{
		"logging": schema.SingleNestedBlock{
			Description: "What the worker logs.",
			Attributes: attributes{
				"level":       schema.StringAttribute{Optional: true},
				"sample_rate": schema.Float64Attribute{Optional: true},
			},
		},
		"timeouts": timeouts.Block(ctx, timeouts.Opts{Create: true, Update: true}),
	}
}

func (worker) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true},
	}
}
