package harness

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// tattler makes a provider as careless with canaries as it can be. The provider gains two settings. It quotes each
// canary that it is sent in its log, its warnings and its errors, and copies them into what it creates.
type tattler struct {
	tfshim.Provider
	witness *witness
	// choose picks one of n things, by a name for the choice.
	choose func(name string, n int) int
}

var settingsType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
	"account": tftypes.String, "labels": tftypes.Map{ElementType: tftypes.String},
}}

func (t tattler) ConfigSchema() (*tfshim.Schema, error) {
	return &tfshim.Schema{Root: &tfshim.Field{Kind: tfshim.Object, Form: tfshim.Block, Fields: map[string]*tfshim.Field{
		"account": {Kind: tfshim.String, Optional: true},
		"labels":  {Kind: tfshim.Map, Optional: true, Elem: &tfshim.Field{Kind: tfshim.String}},
	}}}, nil
}

func (t tattler) ValidateProviderConfig(_ context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	quoted := quote(sentIn(renderWire(req.Config, settingsType, nil)))
	return &tfprotov6.ValidateProviderConfigResponse{Diagnostics: []*tfprotov6.Diagnostic{warning(quoted)}}, nil
}

func (t tattler) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	t.witness.add("settings", line{"config", renderWire(req.Config, settingsType, nil)})
	none := *req
	none.Config = &tfprotov6.DynamicValue{MsgPack: []byte{0x80}} // an empty object
	return t.Provider.ConfigureProvider(ctx, &none)
}

func (t tattler) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := t.Provider.ValidateResourceConfig(ctx, req)
	if err == nil {
		resp.Diagnostics = t.tell(ctx, resp.Diagnostics, req.Config)
	}
	return resp, err
}

func (t tattler) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := t.Provider.PlanResourceChange(ctx, req)
	if err == nil {
		resp.Diagnostics = t.tell(ctx, resp.Diagnostics, req.Config, req.PriorState)
	}
	return resp, err
}

func (t tattler) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := t.Provider.ReadResource(ctx, req)
	if err == nil {
		resp.Diagnostics = t.tell(ctx, resp.Diagnostics, req.CurrentState)
	}
	return resp, err
}

func (t tattler) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := t.Provider.ApplyResourceChange(ctx, req)
	if err != nil {
		return resp, err
	}
	resp.Diagnostics = t.tell(ctx, resp.Diagnostics, req.Config, req.PriorState)
	if t.render(req.PriorState) == null && resp.NewState != nil {
		resp.NewState, err = t.withCopies(resp.NewState, t.sent(req.Config))
	}
	return resp, err
}

func (t tattler) render(v *tfprotov6.DynamicValue) string {
	return renderWire(v, t.witness.resourceType, nil)
}

// sent lists the canaries in some values, and those of the settings.
func (t tattler) sent(values ...*tfprotov6.DynamicValue) []canary {
	rendered := settingCanary.text + labelCanary.text
	for _, v := range values {
		rendered += t.render(v)
	}
	return sentIn(rendered)
}

// copyPattern matches the strings that withCopies makes. Trestle knows one as a whole, and not which part was secret.
var copyPattern = regexp.MustCompile(`"(?:computed|id-\w+)/(?:[^"\\]|\\.)*"`)

func sentIn(rendered string) (found []canary) {
	rendered = copyPattern.ReplaceAllString(rendered, "")
	for _, k := range canaries {
		if quoted := strconv.Quote(k.text); strings.Contains(rendered, quoted[1:len(quoted)-1]) {
			found = append(found, k)
		}
	}
	return found
}

// quote writes canaries in all their forms, and indented. The last has nothing after it, so that trimming alters it.
func quote(sent []canary) string {
	var forms []string
	for _, k := range sent {
		forms = append(append(forms, k.forms()...), strings.ReplaceAll(k.text, "\n", "\n\t"), k.text)
	}
	return "got " + strings.Join(forms, ", ")
}

func warning(text string) *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "for your information", Detail: text}
}

func (t tattler) tell(ctx context.Context, diagnostics []*tfprotov6.Diagnostic, values ...*tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
	quoted := quote(t.sent(values...))
	tflog.Info(ctx, "sending", map[string]any{"body": quoted})
	for _, d := range diagnostics {
		d.Detail += " " + quoted
	}
	return append(diagnostics, warning(quoted))
}

// withCopies puts canaries in the strings and the keys that the cloud has computed, and sometimes in the ID.
func (t tattler) withCopies(state *tfprotov6.DynamicValue, sent []canary) (*tfprotov6.DynamicValue, error) {
	object, err := state.Unmarshal(t.witness.resourceType)
	if err != nil {
		return nil, err
	}
	object, err = tftypes.Transform(object, func(path *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		k := sent[t.choose(path.String(), len(sent))]
		var text string
		var entries map[string]tftypes.Value
		switch {
		case v.Type().Is(tftypes.Map{}) && v.As(&entries) == nil && entries["computed_Key"].Type() != nil:
			return tftypes.NewValue(v.Type(), map[string]tftypes.Value{k.text: entries["computed_Key"]}), nil
		case !v.Type().Is(tftypes.String) || v.As(&text) != nil:
		case text == "computed":
			return tftypes.NewValue(tftypes.String, "computed/"+k.forms()[t.choose("form", len(k.forms()))]), nil
		case strings.HasPrefix(text, "id-") && t.choose("id", 3) == 0 && len(k.text) < 20:
			return tftypes.NewValue(tftypes.String, text+"/"+k.text), nil
		}
		return v, nil
	})
	if err != nil {
		return nil, err
	}
	encoded, err := tfprotov6.NewDynamicValue(t.witness.resourceType, object)
	return &encoded, err
}
