package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// sdkData is what ResourceData and ResourceDiff share.
type sdkData interface {
	Id() string
	Get(key string) any
	GetChange(key string) (any, any)
	HasChange(key string) bool
	GetRawConfig() cty.Value
	GetRawPlan() cty.Value
	GetRawState() cty.Value
}

// watchSDK returns a copy of r whose callbacks first write down what they can see.
//
//nolint:staticcheck // A resource may use any generation of the SDK's callbacks.
func (w *witness) watchSDK(r *schema.Resource) *schema.Resource {
	see := func(name, operation string) func(*schema.ResourceData) {
		return func(d *schema.ResourceData) {
			hidden := w.always
			if name == sdkUpdate {
				hidden = w.ignored
			}
			lines := w.sdkLines(r, d, hidden)
			if name == sdkDelete && w.op != Destroy {
				// The private state planned for the new object, which OpenTofu passes on, leaks into these.
				lines = slices.DeleteFunc(lines, func(l line) bool { return l.key == "Get" || l.key == "GetChange.new" || l.key == "HasChange" })
			}
			w.add(name, append(lines, line{"Timeout", d.Timeout(operation).String()})...)
		}
	}
	c := *r
	before(see(sdkCreate, schema.TimeoutCreate), &c.Create, &c.CreateContext, &c.CreateWithoutTimeout)
	before(see(sdkRead, schema.TimeoutRead), &c.Read, &c.ReadContext, &c.ReadWithoutTimeout)
	before(see(sdkUpdate, schema.TimeoutUpdate), &c.Update, &c.UpdateContext, &c.UpdateWithoutTimeout)
	before(see(sdkDelete, schema.TimeoutDelete), &c.Delete, &c.DeleteContext, &c.DeleteWithoutTimeout)
	if r.CustomizeDiff != nil {
		c.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
			w.add(sdkDiff, w.sdkLines(r, d, w.always)...)
			return r.CustomizeDiff(ctx, d, meta)
		}
	}
	return &c
}

// before makes whichever form of a callback is set call see first.
func before[
	Plain ~func(*schema.ResourceData, any) error,
	WithContext ~func(context.Context, *schema.ResourceData, any) diag.Diagnostics,
](see func(*schema.ResourceData), plain *Plain, withContext ...*WithContext) {
	if inner := *plain; inner != nil {
		*plain = func(d *schema.ResourceData, meta any) error {
			see(d)
			return inner(d, meta)
		}
	}
	for _, callback := range withContext {
		if inner := *callback; inner != nil {
			*callback = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
				see(d)
				return inner(ctx, d, meta)
			}
		}
	}
}

func (w *witness) sdkLines(r *schema.Resource, d sdkData, hiddenInConfig []program.Path) []line {
	current, old, planned := map[string]any{}, map[string]any{}, map[string]any{}
	var changed []string
	for _, key := range slices.Sorted(maps.Keys(r.SchemaMap())) {
		current[key] = d.Get(key)
		old[key], planned[key] = d.GetChange(key)
		if d.HasChange(key) {
			changed = append(changed, key)
		}
	}
	return []line{
		{"Id", strconv.Quote(d.Id())},
		w.rawValue("RawConfig", d.GetRawConfig(), hiddenInConfig),
		w.rawValue("RawState", d.GetRawState(), w.always),
		w.rawValue("RawPlan", d.GetRawPlan(), w.always),
		{"Get", renderSDK(current)},
		{"GetChange.old", renderSDK(old)},
		{"GetChange.new", renderSDK(planned)},
		{"HasChange", fmt.Sprint(changed)},
	}
}

func (w *witness) rawValue(key string, v cty.Value, hidden []program.Path) line {
	if v.IsNull() {
		return line{key, null}
	}
	packed, err := msgpack.Marshal(v, v.Type())
	if err != nil {
		return line{key, "unreadable: " + err.Error()}
	}
	return w.value(key, &tfprotov6.DynamicValue{MsgPack: packed}, hidden)
}

// renderSDK writes what ResourceData.Get returns. A set is in the order of its hashes.
func renderSDK(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return null
	case string:
		return strconv.Quote(v)
	case json.Number: // Stored state may spell a number with an exponent or without.
		if number, _, err := big.ParseFloat(v.String(), 10, 512, big.ToNearestEven); err == nil {
			return number.Text('f', -1)
		}
	case *schema.Set:
		return "set" + renderSDK(v.List())
	case []any:
		for _, item := range v {
			parts = append(parts, renderSDK(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, renderKey(key)+renderSDK(v[key]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v)
}
