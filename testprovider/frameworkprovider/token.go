package frameworkprovider

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

const (
	tokenKind = "token"
	leaseKey  = "lease"
)

// token is an ephemeral resource. It is in the store from when it is opened until it is closed.
type token struct{ cloud *cloud }

type storedToken struct {
	Scope    string        `json:"scope"`
	Value    string        `json:"value"`
	Lifetime time.Duration `json:"lifetime"`
	Renewals int           `json:"renewals"`
}

func (token) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "testprovider_token"
}

func (token) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Description = "An access token that lasts for one run."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"scope":       schema.StringAttribute{Required: true, Description: "What the token allows."},
		"lifetime_ms": schema.Int64Attribute{Optional: true, Description: "How often the token must be renewed, if at all."},
		"value":       schema.StringAttribute{Computed: true, Description: "The token."},
	}
}

func (t token) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var data struct {
		Scope      string       `tfsdk:"scope"`
		LifetimeMS types.Int64  `tfsdk:"lifetime_ms"`
		Value      types.String `tfsdk:"value"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &data)...)
	lease, lifetime := store.NewID("lease"), time.Duration(data.LifetimeMS.ValueInt64())*time.Millisecond
	stored := storedToken{Scope: data.Scope, Value: store.NewID("token"), Lifetime: lifetime}
	if resp.Diagnostics.HasError() || failed(&resp.Diagnostics, t.cloud.Put(tokenKind, lease, stored)) {
		return
	}
	if lifetime > 0 {
		resp.RenewAt = time.Now().Add(lifetime)
	}
	data.Value = types.StringValue(stored.Value)
	resp.Diagnostics.Append(resp.Result.Set(ctx, data)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, leaseKey, []byte(strconv.Quote(lease)))...)
}

func (t token) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	private, diagnostics := req.Private.GetKey(ctx, leaseKey)
	resp.Diagnostics.Append(diagnostics...)
	var lease string
	if failed(&resp.Diagnostics, json.Unmarshal(private, &lease)) {
		return
	}
	var stored storedToken
	found, err := t.cloud.Get(tokenKind, lease, &stored)
	if failed(&resp.Diagnostics, err) {
		return
	}
	if !found {
		resp.Diagnostics.AddError("The token has been revoked", "")
		return
	}
	stored.Renewals++
	failed(&resp.Diagnostics, t.cloud.Put(tokenKind, lease, stored))
	resp.RenewAt = time.Now().Add(stored.Lifetime)
}

func (t token) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	private, diagnostics := req.Private.GetKey(ctx, leaseKey)
	resp.Diagnostics.Append(diagnostics...)
	var lease string
	if !failed(&resp.Diagnostics, json.Unmarshal(private, &lease)) {
		failed(&resp.Diagnostics, t.cloud.Delete(tokenKind, lease))
	}
}
