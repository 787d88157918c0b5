package frameworkprovider

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

const (
	workerKind     = "worker"
	revisionKey    = "revision"
	defaultTimeout = 10 * time.Minute
)

var idPath, timeoutsPath = path.Root("id"), path.Root("timeouts")

// worker is a resource, and the list resource of that name. Its private state holds the revision that it last saw,
// and an update must present it.
type worker struct{ cloud *cloud }

type storedWorker struct {
	// Attributes is the worker in Terraform's state format.
	Attributes json.RawMessage `json:"attributes"`
	Revision   int             `json:"revision"`
	// Timeout and DeployKeySHA256 record what the last write was given.
	Timeout         string `json:"timeout"`
	DeployKeySHA256 string `json:"deploy_key_sha256,omitempty"`
}

func (s storedWorker) revision() []byte { return []byte(strconv.Itoa(s.Revision)) }

func (s storedWorker) value(valueType tftypes.Type) (tftypes.Value, error) {
	return tfprotov6.RawState{JSON: s.Attributes}.Unmarshal(valueType)
}

func (w worker) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	id, state := store.NewID("worker"), tfsdk.State(req.Plan)
	resp.Diagnostics.Append(state.SetAttribute(ctx, idPath, id)...)
	timeout, diagnostics := get[timeouts.Value](ctx, state, timeoutsPath, &resp.Diagnostics).Create(ctx, defaultTimeout)
	resp.Diagnostics.Append(diagnostics...)
	stored := storedWorker{Revision: 1, Timeout: timeout.String()}
	if w.put(ctx, stored, req.Config, state, &resp.Diagnostics); resp.Diagnostics.HasError() {
		return
	}
	resp.State = state
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, idPath, id)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, revisionKey, stored.revision())...)
}

func (w worker) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id := get[string](ctx, req.State, idPath, &resp.Diagnostics)
	var stored storedWorker
	found, err := w.cloud.Get(workerKind, id, &stored)
	if failed(&resp.Diagnostics, err) {
		return
	}
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, idPath, id)...)
	if !found {
		resp.State.RemoveResource(ctx)
		return
	}
	if resp.State.Raw, err = stored.value(req.State.Schema.Type().TerraformType(ctx)); failed(&resp.Diagnostics, err) {
		return
	}
	// Timeouts belong to the configuration, not to the object.
	configured := get[timeouts.Value](ctx, req.State, timeoutsPath, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, timeoutsPath, configured)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, revisionKey, stored.revision())...)
}

func (w worker) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	id, state := get[string](ctx, req.State, idPath, &resp.Diagnostics), tfsdk.State(req.Plan)
	seen, diagnostics := req.Private.GetKey(ctx, revisionKey)
	resp.Diagnostics.Append(diagnostics...)
	var stored storedWorker
	found, err := w.cloud.Get(workerKind, id, &stored)
	if err == nil && (!found || string(seen) != string(stored.revision())) {
		err = fmt.Errorf("worker %s has changed since revision %q was read; refresh it", id, seen)
	}
	if failed(&resp.Diagnostics, err) {
		return
	}
	timeout, diagnostics := get[timeouts.Value](ctx, state, timeoutsPath, &resp.Diagnostics).Update(ctx, defaultTimeout)
	resp.Diagnostics.Append(diagnostics...)
	stored = storedWorker{Revision: stored.Revision + 1, Timeout: timeout.String()}
	if w.put(ctx, stored, req.Config, state, &resp.Diagnostics); resp.Diagnostics.HasError() {
		return
	}
	resp.State = state
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, idPath, id)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, revisionKey, stored.revision())...)
}

func (w worker) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, w.cloud.Delete(workerKind, get[string](ctx, req.State, idPath, &resp.Diagnostics)))
}

func (worker) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughWithIdentity(ctx, idPath, idPath, req, resp)
}

func (w worker) put(ctx context.Context, stored storedWorker, config tfsdk.Config, state tfsdk.State, diagnostics *diag.Diagnostics) {
	if key := get[types.String](ctx, tfsdk.State(config), path.Root("deploy_key"), diagnostics); !key.IsNull() {
		stored.DeployKeySHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(key.ValueString())))
	}
	id := get[string](ctx, state, idPath, diagnostics)
	var err error
	if stored.Attributes, err = stateJSON(state.Schema.Type().TerraformType(ctx), state.Raw); !failed(diagnostics, err) {
		failed(diagnostics, w.cloud.Put(workerKind, id, stored))
	}
}

func get[T any](ctx context.Context, state tfsdk.State, at path.Path, diagnostics *diag.Diagnostics) T {
	var value T
	diagnostics.Append(state.GetAttribute(ctx, at, &value)...)
	return value
}

// stateJSON writes a value in Terraform's state format, for which the plugin libraries have only a reader.
func stateJSON(valueType tftypes.Type, value tftypes.Value) ([]byte, error) {
	typeJSON, err := json.Marshal(valueType)
	if err != nil {
		return nil, err
	}
	ctyType, err := ctyjson.UnmarshalType(typeJSON)
	if err != nil {
		return nil, err
	}
	wire, err := tfprotov6.NewDynamicValue(valueType, value)
	if err != nil {
		return nil, err
	}
	decoded, err := msgpack.Unmarshal(wire.MsgPack, ctyType)
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(decoded, ctyType)
}
