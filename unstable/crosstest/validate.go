package crosstest

import (
	"errors"
	"fmt"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

var errNoSubject = errors.New("there is no resource to test: the subject is the zero Subject, or was made from nil")

// validate refuses a case that cannot be run, or in which a step would do nothing in silence.
func validate(c harness.Case) error {
	subject := c.Subject
	if subject == nil {
		return errNoSubject
	}
	for i, step := range c.Steps {
		if step.Op == harness.Upgrade {
			subject = step.Subject
		}
		if err := validateStep(subject, step); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func validateStep(subject *harness.Subject, step harness.Step) error {
	switch {
	case subject == nil:
		return errNoSubject
	case step.Op == "":
		return errors.New("the zero Step is no step")
	case step.EndIfRewritten && len(step.IgnoreChanges) == 0:
		return errors.New("the step given to EndIfRewritten ignores no changes")
	case step.Inputs != nil && step.Op != harness.Apply && step.Op != harness.Preview && step.Op != harness.Import:
		return errors.New("the step given to WithInputs takes no inputs")
	case step.Op == harness.Do && step.Do == nil:
		return errors.New("the function given to Do is nil")
	case !subject.InMemory && (step.Op == harness.Drift || step.Op == harness.Vanish || step.Op == harness.FailNext):
		return errors.New("a whole provider does not use the cloud held in memory, so change its own backend with Do")
	}
	config, err := program.Parse(step.Config)
	if err == nil && step.Op != harness.Preview && !config.IsWhollyKnown() {
		return fmt.Errorf("only a Preview may use %s", program.Unknown)
	}
	return err
}
