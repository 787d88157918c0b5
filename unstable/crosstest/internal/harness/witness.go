package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// call is one request to the provider, or one callback inside an SDKv2 provider.
type call struct {
	name  string
	lines []line
}

// The names of calls. Those in lower case are requests; the rest are the SDK's callbacks.
const (
	configureCall   = "configure"
	validateCall    = "validate"
	importCall      = "import"
	upgradeCall     = "upgrade"
	readCall        = "read"
	planCall        = "plan"
	planDestroyCall = "plan-destroy"
	createCall      = "create"
	updateCall      = "update"
	deleteCall      = "delete"

	sdkRead   = "Read"
	sdkDiff   = "CustomizeDiff"
	sdkCreate = "Create"
	sdkUpdate = "Update"
	sdkDelete = "Delete"
)

// questions are the calls that change nothing, in the order in which a transcript lists them.
var questions = []string{
	configureCall, validateCall, importCall, upgradeCall, readCall, sdkRead, planCall, planDestroyCall, sdkDiff,
}

// planning are the calls that judge a configuration.
var planning = []string{validateCall, planCall, sdkDiff}

// witness writes down what a provider sees during one command.
type witness struct {
	op Op
	// Private state is opaque to Terraform, but an SDKv2 provider shows its own through ResourceData.
	private bool
	// always hides the timeouts block when customTimeouts stands in for it. ignored also hides what the engine rewrites.
	always, ignored []program.Path

	configType, resourceType tftypes.Type

	mutex sync.Mutex
	calls []call
}

func newWitness(step Step) (*witness, error) {
	w := &witness{op: step.Op, private: step.Subject.SDKv2 == nil}
	if step.Timeout != 0 {
		w.always = []program.Path{{"timeouts"}}
	}
	w.ignored = slices.Clone(w.always)
	for _, entry := range step.IgnoreChanges {
		path, err := program.ParsePath(entry)
		if err != nil {
			return nil, err
		}
		w.ignored = append(w.ignored, path)
	}
	return w, nil
}

func (w *witness) add(name string, lines ...line) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.calls = append(w.calls, call{name, lines})
}

func (w *witness) value(key string, v *tfprotov6.DynamicValue, hidden []program.Path) line {
	return line{key, renderWire(v, w.resourceType, hidden)}
}

func (w *witness) addWithPrivate(name string, private []byte, lines ...line) {
	if w.private && len(private) > 0 {
		lines = append(lines, line{"private", string(private)})
	}
	w.add(name, lines...)
}

func (w *witness) saw(request any) {
	switch req := request.(type) {
	case *tfprotov6.ConfigureProviderRequest:
		if config := renderWire(req.Config, w.configType, nil); config != "{}" {
			w.add(configureCall, line{"config", config})
		}
	case *tfprotov6.ValidateResourceConfigRequest:
		lines := []line{w.value("config", req.Config, w.ignored)}
		if req.ClientCapabilities == nil || !req.ClientCapabilities.WriteOnlyAttributesAllowed {
			lines = append(lines, line{"writeOnly", "not allowed"})
		}
		w.add(validateCall, lines...)
	case *tfprotov6.ImportResourceStateRequest:
		w.add(importCall, line{"id", strconv.Quote(req.ID)})
	case *tfprotov6.UpgradeResourceStateRequest:
		w.add(upgradeCall, line{"state", fmt.Sprintf("version %d %s", req.Version, renderStored(req.RawState, w.always))})
	case *tfprotov6.ReadResourceRequest:
		w.addWithPrivate(readCall, req.Private, w.value("state", req.CurrentState, w.always))
	case *tfprotov6.PlanResourceChangeRequest:
		w.sawPlan(req)
	case *tfprotov6.ApplyResourceChangeRequest:
		name, hidden := updateCall, w.ignored
		prior, planned := w.value("prior", req.PriorState, w.always), w.value("planned", req.PlannedState, w.always)
		if prior.value == null {
			name, hidden = createCall, w.always
		} else if planned.value == null {
			name = deleteCall
		}
		private := req.PlannedPrivate
		if name == deleteCall && w.op != Destroy {
			// OpenTofu passes on the private state planned for the new object, of which Pulumi's Delete knows nothing.
			private = nil
		}
		w.addWithPrivate(name, private, w.value("config", req.Config, hidden), prior, planned)
	}
}

func (w *witness) sawPlan(req *tfprotov6.PlanResourceChangeRequest) {
	config, prior := w.value("config", req.Config, w.always), w.value("prior", req.PriorState, w.always)
	proposed := w.value("proposed", req.ProposedNewState, w.always)
	switch null {
	case proposed.value:
		w.addWithPrivate(planDestroyCall, req.PriorPrivate, config, prior)
	case prior.value:
		// OpenTofu plans a replacement with the old object's private state, and then again without it.
		w.add(planCall, config, prior, proposed)
	default:
		w.addWithPrivate(planCall, req.PriorPrivate, config, prior, proposed)
	}
}

// trials starts a stretch whose validations and plans are not compared, and returns the function that ends it.
func (w *witness) trials() (end func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	start := len(w.calls)
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		kept := slices.DeleteFunc(w.calls[start:], func(c call) bool { return slices.Contains(planning, c.name) })
		w.calls = w.calls[:start+len(kept)]
	}
}

func (w *witness) has(names ...string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.ContainsFunc(w.calls, func(c call) bool { return slices.Contains(names, c.name) })
}

func (w *witness) applied() bool { return w.has(createCall, updateCall, deleteCall) }

// comparable returns the calls that both tools must agree on. Each tool repeats its questions as often as its own
// phases need, so those are a set. The calls that change the cloud are a sequence.
func (w *witness) comparable(action Action, unsaved bool) []call {
	var asked, writes []call
	upgraded := false
	for _, c := range w.calls {
		switch {
		case !slices.Contains(questions, c.name):
			writes = append(writes, c)
		case action == failed:
			// Each tool stops asking at its own first error.
		case c.name == upgradeCall && (upgraded || unsaved):
			// Only the first upgrade is of stored state, and only if both tools stored it at the same step.
		case c.name == planDestroyCall && action == replace:
			// Pulumi's Delete is not told that it is half of a replacement.
		case w.op == Refresh && slices.Contains(planning, c.name):
			// Pulumi's refresh ends with a Diff. The plan that follows the refresh is compared instead.
		default:
			asked = append(asked, c)
		}
		upgraded = upgraded || c.name == upgradeCall
	}
	slices.SortFunc(asked, compareCalls)
	asked = slices.CompactFunc(asked, func(a, b call) bool { return compareCalls(a, b) == 0 })
	if len(asked) == 1 && asked[0].name == configureCall {
		asked = nil // OpenTofu does not start a provider that has no resource to work on.
	}
	return append(asked, writes...)
}

func compareCalls(a, b call) int {
	return cmp.Or(
		cmp.Compare(slices.Index(questions, a.name), slices.Index(questions, b.name)),
		slices.CompareFunc(a.lines, b.lines, func(a, b line) int { return cmp.Compare(a.value, b.value) }),
	)
}
