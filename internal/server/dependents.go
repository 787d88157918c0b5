package server

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/references"
	"github.com/trestle-iac/trestle/internal/shape"
)

// asksAboutParent reports whether the new inputs of a Diff are the old ones, with some wholly unknown.
func asksAboutParent(oldInputs, news resource.PropertyMap) (asks bool) {
	for key, v := range news {
		old, wasGiven := oldInputs[key]
		if !wasGiven || !v.IsComputed() && !v.DeepEquals(old) {
			return false
		}
		asks = asks || v.IsComputed()
	}
	return asks && len(news) == len(oldInputs)
}

// diffDependent says whether a resource must be deleted before a parent that is being replaced. The engine asks about
// one dependent at a time, so the parents' values need no lock.
func (o *operation) diffDependent(old *record, stored prior, asked resource.PropertyMap) (*pulumirpc.DiffResponse, error) {
	parents, more := o.journal().takeReplacements()
	for _, parent := range more {
		if parent.old == nil {
			parents.AddUnseen(parent.inputs)
		} else {
			o.about(parent.old).addParent(parents, parent)
		}
	}
	quiet := o.about(old)
	news := parents.Narrow(old.inputs, asked, func(trial resource.PropertyMap) bool {
		config, err := quiet.config(trial)
		if err != nil {
			return false
		}
		c, err := quiet.planUpdate(stored, config, old.ignoreChanges)
		return err == nil && len(c.replacing) > 0
	})
	response, err := o.diff(old, stored, news, false)
	if len(response.GetReplaces()) > 0 {
		o.journal().noteReplacement(replacement{old: old, inputs: inputs.OfSuccessor(o.resource.Root, news)})
	} else {
		o.journal().exposure.noteSpared(old)
	}
	return response, err
}

// addParent notes which values of a replaced object its successor keeps. If that cannot be planned, it keeps none.
func (o *operation) addParent(parents *references.Parents, parent replacement) {
	stored, err := o.loadPrior(parent.old)
	if err != nil {
		return // its own Diff has reported that
	}
	planned := cty.UnknownVal(o.resource.Root.Type)
	if config, err := o.config(parent.inputs); err == nil {
		if c, err := o.plan(o.provider.Absent(), config, nil); err == nil {
			planned = c.planned.Value
		}
	}
	parents.Add(o.resource, parent.old.id, stored.Value, planned)
}

// about returns an operation on another record, within this call. The provider's warnings about that one have been
// shown already, so they are dropped.
func (o *operation) about(other *record) *operation {
	derived := *o
	derived.resource, derived.provider = other.resource, o.client(&other.resource.Entity)
	derived.assets, derived.origins = marshal.NewAssets(), marshal.Origins{}
	derived.provider.Warn = func(shape.Problem) {}
	return &derived
}
