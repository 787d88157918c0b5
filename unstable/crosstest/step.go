package crosstest

import (
	"time"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// Step is one event in the life of the resource. The functions below make one.
type Step struct{ step harness.Step }

// Apply is `pulumi up`, and `tofu apply -refresh=false`. config is the body of the resource's block, in HCL.
// ignoreChanges holds entries of Terraform's ignore_changes, such as rule[0].port, or "*" for all.
func Apply(config string, ignoreChanges ...string) Step {
	return Step{harness.Step{Op: harness.Apply, Config: config, IgnoreChanges: ignoreChanges}}
}

// Preview is Apply without its effects. Any value may be local.unknown, and so may the for_each of a dynamic block.
func Preview(config string, ignoreChanges ...string) Step {
	return Step{harness.Step{Op: harness.Preview, Config: config, IgnoreChanges: ignoreChanges}}
}

// Import forgets the resource, imports the object with that ID, and applies the configuration to it.
func Import(id, config string, ignoreChanges ...string) Step {
	return Step{harness.Step{Op: harness.Import, ImportID: id, Config: config, IgnoreChanges: ignoreChanges}}
}

// EndIfRewritten lets the comparison end at an Apply, a Preview or an Import whose ignoreChanges Pulumi's engine cannot
// express. The last word of the result is then "rewritten". Without it, such a step fails the test.
func EndIfRewritten(step Step) Step {
	step.step.EndIfRewritten = true
	return step
}

// Refresh is `pulumi refresh`, and `tofu apply -refresh-only`.
func Refresh() Step { return Step{harness.Step{Op: harness.Refresh}} }

// Destroy deletes the resource.
func Destroy() Step { return Step{harness.Step{Op: harness.Destroy}} }

// Upgrade gives the later steps another version of the provider.
func Upgrade(to Subject) Step { return Step{harness.Step{Op: harness.Upgrade, Subject: to.subject}} }

// CustomTimeouts gives the later steps a timeout for create, update and delete: Pulumi's option customTimeouts, and
// Terraform's timeouts block.
func CustomTimeouts(timeout time.Duration) Step {
	return Step{harness.Step{Op: harness.CustomTimeouts, Timeout: timeout}}
}

// Drift changes top-level fields of the object in the cloud held in memory. fields is in HCL.
// Like Vanish and FailNext, it needs a subject from SDKv2 or Framework.
func Drift(fields string) Step { return Step{harness.Step{Op: harness.Drift, Config: fields}} }

// Vanish deletes the object from the cloud held in memory.
func Vanish() Step { return Step{harness.Step{Op: harness.Vanish}} }

// FailNext makes the cloud held in memory fail its next create or update after it has taken effect, or its next
// delete before.
func FailNext() Step { return Step{harness.Step{Op: harness.FailNext}} }

// Do calls a function, once under each tool. Use it to reset or change a backend of your own.
func Do(f func()) Step { return Step{harness.Step{Op: harness.Do, Do: f}} }
