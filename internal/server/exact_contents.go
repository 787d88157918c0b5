package server

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// exactContents gives a provider the contents of assets byte for byte. A cty string is normalised to Unicode NFC, so
// the exact bytes are put back in the encoded value. What the provider returns is normalised again as it is decoded.
type exactContents struct {
	tfshim.Provider
	assets *marshal.Assets
}

// exact swaps strings in MessagePack, whose containers give no lengths in bytes.
func (e exactContents) exact(v *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	data := v.MsgPack
	for normal, contents := range e.assets.Exact() {
		data = bytes.ReplaceAll(data, packed(normal), packed(contents))
	}
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func packed(text string) []byte {
	data, _ := msgpack.Marshal(text) // a string always has an encoding
	return data
}

func (e exactContents) ValidateResourceConfig(ctx context.Context, request *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	sent := *request
	sent.Config = e.exact(sent.Config)
	return e.Provider.ValidateResourceConfig(ctx, &sent)
}

func (e exactContents) ReadResource(ctx context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	sent := *request
	sent.CurrentState = e.exact(sent.CurrentState)
	return e.Provider.ReadResource(ctx, &sent)
}

func (e exactContents) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	sent := *request
	sent.PriorState, sent.PlannedState, sent.Config = e.exact(sent.PriorState), e.exact(sent.PlannedState), e.exact(sent.Config)
	return e.Provider.ApplyResourceChange(ctx, &sent)
}

func (e exactContents) GenerateResourceConfig(ctx context.Context, request *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return protoschema.GenerateConfig(ctx, e.Provider, request)
}

func (e exactContents) MoveResourceState(ctx context.Context, request *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return protoschema.MoveState(ctx, e.Provider, request)
}

// PlanResourceChange also finds out whether the provider is built on SDKv2, which normalises every string itself.
func (e exactContents) PlanResourceChange(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	sent := *request
	sent.PriorState, sent.ProposedNewState, sent.Config = e.exact(sent.PriorState), e.exact(sent.ProposedNewState), e.exact(sent.Config)
	response, err := e.Provider.PlanResourceChange(ctx, &sent)
	if err != nil || response == nil || !response.UnsafeToUseLegacyTypeSystem { //nolint:staticcheck // deprecated for providers; core must read it
		return response, err
	}
	for normal, contents := range e.assets.Exact() {
		if text := packed(normal); bytes.Contains(request.Config.MsgPack, text) && !bytes.Contains(request.PriorState.MsgPack, text) {
			response.Diagnostics = append(response.Diagnostics, e.damage(contents))
		}
	}
	return response, nil
}

// damage reports contents that the SDK changes. Text reads the same afterwards, and is what Terraform would send.
func (e exactContents) damage(contents string) *tfprotov6.Diagnostic {
	const cause = "%s: this provider is built on Terraform's SDKv2, which normalises every string to Unicode NFC, and so %s. " +
		"To send them exactly, use a property of this resource that takes a file's path or base64 text. " +
		"The package's author can map a path to an asset with FileAsset or FileArchive"
	at := shape.PathText(e.assets.PathOf(contents))
	if utf8.ValidString(contents) {
		return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: fmt.Sprintf(cause, at, "changes some bytes of this text")}
	}
	return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: fmt.Sprintf(cause, at, "would damage these bytes")}
}
