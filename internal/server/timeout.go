package server

import (
	"encoding/json"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/attrpath"
)

// timeout is the customTimeouts option for one operation. Zero seconds means none.
type timeout struct {
	operation string
	seconds   float64
}

func (t timeout) duration() time.Duration { return time.Duration(t.seconds * float64(time.Second)) }

// sdkTimeoutsKey is where the SDK keeps timeouts in private state, as nanoseconds by operation.
const sdkTimeoutsKey = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"

// inPrivate returns the SDK's private state with the timeout in it. The SDK would reject it in config, unless the
// resource declares that timeout.
func (t timeout) inPrivate(private []byte) []byte {
	var entries map[string]json.RawMessage
	var timeouts map[string]json.Number
	if json.Unmarshal(private, &entries) != nil || entries == nil {
		entries = map[string]json.RawMessage{}
	}
	if json.Unmarshal(entries[sdkTimeoutsKey], &timeouts) != nil || timeouts == nil {
		timeouts = map[string]json.Number{}
	}
	nanoseconds, _ := json.Marshal(t.duration())
	timeouts[t.operation] = json.Number(nanoseconds)
	entries[sdkTimeoutsKey], _ = json.Marshal(timeouts)
	private, _ = json.Marshal(entries)
	return private
}

// withTimeout returns the change as it is to be applied. The SDK takes a timeout in private state. Any other
// provider takes it in the resource's "timeouts", of the config or, for a delete, of the prior state.
func (o *operation) withTimeout(c change, t timeout) (change, error) {
	if t.seconds <= 0 {
		return c, nil
	}
	if c.planned.Legacy || o.resource.Schema.LinkedSDK {
		c.planned.Private = t.inPrivate(c.planned.Private)
		return c, nil
	}
	root := o.resource.Root
	timeouts := root.TerraformMember("timeouts")
	if timeouts == nil || timeouts.Kind != tfshim.Object || timeouts.TerraformMember(t.operation) == nil {
		o.warnOfNo(t)
		return c, nil
	}
	path, text := cty.GetAttrPath("timeouts").GetAttr(t.operation), cty.StringVal(t.duration().String())
	if c.config.IsNull() {
		var err error
		c.prior.Value, err = attrpath.Set(root.Field, c.prior.Value, path, text)
		return c, err
	}
	config, err := attrpath.Set(root.Field, c.config, path, text)
	if err != nil {
		return c, err
	}
	return o.plan(c.prior, config, c.ignored)
}

func (o *operation) warnOfNo(t timeout) {
	o.warnf("customTimeouts.%s has no effect: this resource takes no %[1]s timeout from it", t.operation)
}

// withoutTimeout takes out of a result what withTimeout put in. Diff is not told of customTimeouts, so in state they
// would be a change for ever.
func (o *operation) withoutTimeout(result cty.Value, untimed, timed change) cty.Value {
	root, path := o.resource.Root, cty.GetAttrPath("timeouts")
	if root.TerraformMember("timeouts") == nil || values.Equal(untimed.config.GetAttr("timeouts"), timed.config.GetAttr("timeouts")) {
		return result
	}
	restored, err := attrpath.Set(root.Field, result, path, cty.UnknownAsNull(untimed.planned.Value.GetAttr("timeouts")))
	if err != nil {
		o.warnf("customTimeouts stay in the state: %v", err)
		return result
	}
	return restored
}
