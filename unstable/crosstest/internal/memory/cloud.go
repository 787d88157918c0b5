// Package memory gives a bare schema the operations of a resource, against a cloud that is held in memory.
package memory

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

// The values that the cloud gives to computed fields. The integer is the first that a float64 cannot hold.
const (
	computedString = "computed"
	computedInt    = 1<<53 + 1
	computedFloat  = 0.1
)

// Cloud holds at most one object. It is not safe for concurrent use.
type Cloud struct {
	// object holds top-level fields, in the form that the provider's library reads and writes. It is nil if there is none.
	object map[string]any
	// drift holds changes, as written in HCL, that the next read will find.
	drift   []cty.Value
	creates int
	failing bool
}

// Drift changes top-level fields of the object, as another client of the cloud would.
func (c *Cloud) Drift(fields cty.Value) { c.drift = append(c.drift, fields) }

// Vanish deletes the object.
func (c *Cloud) Vanish() { c.store(nil) }

// FailNext makes the next create or update fail after it has taken effect, or the next delete fail before.
func (c *Cloud) FailNext() { c.failing = true }

func (c *Cloud) failure() error {
	if !c.failing {
		return nil
	}
	c.failing = false
	return errors.New("the cloud failed, as the case asked")
}

func (c *Cloud) newID() string {
	c.creates++
	return fmt.Sprintf("id-%d", c.creates)
}

func (c *Cloud) store(object map[string]any) { c.object, c.drift = object, nil }

// load returns the object, or nil. convert gives a drifted field its stored form.
func (c *Cloud) load(convert func(name string, v cty.Value) (any, error)) (map[string]any, error) {
	if c.object == nil {
		return nil, nil
	}
	for _, fields := range c.drift {
		for name, v := range fields.AsValueMap() {
			stored, err := convert(name, v)
			if err != nil {
				return nil, fmt.Errorf("drift of %s: %w", name, err)
			}
			c.object[name] = stored
		}
	}
	c.drift = nil
	return c.object, nil
}

func (c *Cloud) remove() error {
	if err := c.failure(); err != nil {
		return err
	}
	c.Vanish()
	return nil
}
