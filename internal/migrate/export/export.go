// Package export hands a Pulumi stack back to Terraform. A resource's outputs hold its exact Terraform state, so that
// is only unpacked, and given the address that the adoption's record has for it, or a new one. No provider is configured,
// and nothing is read from the cloud.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// oldestReader is the version that a state says wrote it, if no Terraform has. Every later one reads the file.
const oldestReader = "1.6.0"

// Stack is what Convert starts from.
type Stack struct {
	// Resources have their secrets in plain.
	Resources []apitype.ResourceV3
	// Record is nil for a stack that was not adopted.
	Record *record.Record
	// Sources gives the provider source of a package, by its name, where the stack does not have it.
	Sources map[string]string
	// Open returns the package that the any-provider plugin makes of a stored parameter.
	Open func(ctx context.Context, parameter []byte, version string) (*info.Provider, error)
}

// Exported is a stack in Terraform's terms.
type Exported struct {
	State *tfstate.State
	// New has the address of each resource that was not adopted, Changed of each adopted resource, provider or output
	// that has been edited, and Deleted of each resource or output that is gone.
	New, Changed, Deleted []string
	// LeftOut says why each resource that is not in the State is not. Notes has all else that the user must know.
	LeftOut, Notes []string

	objects    []*object
	providers  []*provider
	newOutputs []string
}

// object is a resource that Trestle serves.
type object struct {
	tfstate.Object
	stored          apitype.ResourceV3
	inputs, outputs resource.PropertyMap
	provider        *provider
	// shape is nil for a resource of a linked provider, whose schema only its own plugin has.
	shape *shape.Resource
	// adopted is nil for a resource that was added in Pulumi.
	adopted *record.Resource
	// needs holds the objects that it depends on directly.
	needs []*object
}

// exporter holds the work of one Convert.
type exporter struct {
	Stack
	Exported
	providersByURN map[resource.URN]*provider
	packages       map[string]*servedPackage
}

// Convert returns the Terraform state of every resource in a stack that Trestle serves.
func Convert(ctx context.Context, stack Stack) (*Exported, error) {
	e := &exporter{Stack: stack, providersByURN: map[resource.URN]*provider{}, packages: map[string]*servedPackage{}}
	if e.Record == nil {
		e.Record = &record.Record{Lineage: uuid.NewString()}
	}
	e.State = &tfstate.State{
		Lineage: e.Record.Lineage, Serial: e.Record.Serial + 1, TerraformVersion: cmp.Or(e.Record.TerraformVersion, oldestReader),
		Outputs: map[string]tfstate.Output{},
	}
	for _, r := range e.Resources {
		if err := e.read(ctx, r); err != nil {
			return nil, fmt.Errorf("%s: %w", describe(r.URN), err)
		}
	}
	if len(e.objects) == 0 && len(e.Record.Resources) == 0 {
		return nil, errors.New("the stack has no resource that Trestle serves")
	}
	if err := e.noteEditedProviders(); err != nil {
		return nil, err
	}
	e.findAdopted()
	e.addressNew()
	e.link()
	objects := make([]tfstate.Object, len(e.objects))
	for i, o := range e.objects {
		objects[i] = o.Object
	}
	e.State.SetObjects(objects)
	return &e.Exported, nil
}

func describe(urn resource.URN) string { return fmt.Sprintf("%s %q", urn.Type(), urn.Name()) }

func (e *exporter) read(ctx context.Context, r apitype.ResourceV3) error {
	switch {
	case r.Type == tokens.RootStackType:
		return e.readOutputs(r)
	case strings.HasPrefix(string(r.Type), "pulumi:providers:"):
		return e.readProvider(ctx, r)
	case !r.Custom:
		return nil
	}
	o := &object{stored: r, provider: e.providersByURN[resource.URN(r.Provider[:max(0, strings.LastIndex(r.Provider, resource.URNNameDelimiter))])]}
	var err error
	if o.outputs, err = pulumicli.Deserialize(r.Outputs); err != nil {
		return err
	}
	if reason := o.reasonToLeaveOut(); reason != "" {
		e.LeftOut = append(e.LeftOut, describe(r.URN)+": "+reason)
		return nil
	}
	if r.Delete {
		return errors.New("a replacement was left unfinished, so the stack still has the old object; run `pulumi up` first")
	}
	if o.inputs, err = pulumicli.Deserialize(r.Inputs); err != nil {
		return err
	}
	if err := e.open(o); err != nil {
		return err
	}
	e.objects = append(e.objects, o)
	return nil
}

func (o *object) reasonToLeaveOut() string {
	switch {
	case o.provider == nil || o.provider.pkg == nil && state.TypeOf(o.outputs) == "":
		return "Trestle does not serve its provider"
	case o.provider.pkg != nil && o.provider.pkg.isAction[o.stored.Type]:
		return "it is an action, which has no state in Terraform"
	case o.stored.External:
		return "it is only looked up, and not managed by this stack"
	case o.stored.PendingReplacement:
		return "it has been deleted, and is yet to be made again"
	}
	return ""
}

// open unpacks an object's Terraform state.
func (e *exporter) open(o *object) (err error) {
	var stored *state.Stored
	id, assets := string(o.stored.ID), marshal.NewAssets()
	if pkg := o.provider.pkg; pkg == nil {
		stored, err = state.OpenForeign(id, o.outputs, assets)
	} else if o.shape, err = pkg.resource(o.stored.Type); err == nil {
		var version int64
		if version, err = state.Version(o.shape, o.outputs, false); err == nil {
			stored, err = state.Open(o.shape, id, o.outputs, version, assets)
		}
	}
	if err != nil {
		return err
	}
	if o.Address.Type = stored.Type; stored.Type == "" {
		o.Address.Type = o.shape.TerraformName
	}
	if len(stored.Omitted) > 0 || stored.Stale {
		e.Notes = append(e.Notes, describe(o.stored.URN)+": its state may be out of date; `tofu apply -refresh-only` will read it again")
	}
	o.SchemaVersion, o.Attributes, o.Private = stored.Version, stored.JSON, stored.Private
	if stored.Identity != nil {
		o.IdentityVersion, o.Identity = &stored.Identity.Version, stored.Identity.JSON
	}
	if stored.Tainted || o.stored.Taint {
		o.Status = tfstate.Tainted
	}
	o.Provider = e.addressOf(o.provider, o.Address.Type)
	return nil
}

// link gives each object its dependencies, by the addresses of their blocks.
func (e *exporter) link() {
	// What depends on a component, or on a resource that is left out, depends on the objects behind that.
	behind, isEarlier, isInState := map[resource.URN][]*object{}, map[string]bool{}, map[string]bool{}
	objects := map[resource.URN]*object{}
	for _, o := range e.objects {
		objects[o.stored.URN], isInState[o.Address.Block()] = o, true
	}
	for _, r := range e.Resources {
		var needs []*object
		seen := map[*object]bool{}
		for _, urn := range r.Dependencies {
			for _, needed := range behind[urn] {
				if !seen[needed] {
					needs, seen[needed] = append(needs, needed), true
				}
			}
		}
		o := objects[r.URN]
		if o == nil {
			behind[r.URN] = needs
			continue
		}
		behind[r.URN], o.needs = []*object{o}, needs
		own := o.Address.Block()
		for _, needed := range needs {
			o.Dependencies = append(o.Dependencies, needed.Address.Block())
		}
		// A stack is in the order of its dependencies, so one that Pulumi has turned round is not kept.
		if o.adopted != nil {
			for _, address := range o.adopted.Dependencies {
				if isEarlier[address] || !isInState[address] {
					o.Dependencies = append(o.Dependencies, address)
				}
			}
		}
		slices.Sort(o.Dependencies)
		o.Dependencies = slices.DeleteFunc(slices.Compact(o.Dependencies), func(address string) bool { return address == own })
		isEarlier[own] = true
	}
}
