// Package adopt turns a Terraform estate into a Pulumi project and its stack.
//
// Convert does the work in memory: it has each provider describe its objects, puts them in the order of their
// dependencies, and builds the program and the stack's resources side by side, so that the two agree. Run reads the
// folder for it, and then has the Pulumi CLI make the stack.
package adopt

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/terraform/client"
)

// Estate is what Convert starts from.
type Estate struct {
	State  *tfstate.State
	Config *tfconfig.Config
	// Project and Stack are the names in the stack's URNs.
	Project, Stack string
	Language       program.Language
	// Packages holds a package for each provider source that a managed resource has.
	Packages map[string]*Package
	// Settings overrides providers' settings, by names such as aws.standby.region.
	Settings map[string]string
	// Ask, if set, asks the user for a setting that cannot be evaluated.
	Ask func(name string, cause error) (string, error)
	// Progress is given lines for the user.
	Progress func(string)
}

// Converted is a project and its stack, before anything is written.
type Converted struct {
	// Program is in PCL.
	Program string
	// Resources are the stack's, with secrets in plain.
	Resources []apitype.ResourceV3
	// StackConfig is the stack's configuration. A secret value has its mark at the top.
	StackConfig resource.PropertyMap
	// Unset lists the keys of the configuration that the program needs, and for which the state has no value.
	Unset  []string
	Record *record.Record
	// Notes holds what the user must know, by Terraform address.
	Notes map[string][]string
	// Reasons says why a resource is known to change, by Terraform address.
	Reasons map[string]string
}

// converter holds the work of one Convert.
type converter struct {
	Estate
	Converted
	builder  program.Builder
	stackURN resource.URN
	now      time.Time
	// names counts the resources that have wanted each type and name.
	names     map[string]int
	providers map[string]*provider
	// blocks are by address, and ordered has each after those that it depends on.
	blocks  map[string]*block
	ordered []*block
}

// Convert describes an estate as a Pulumi program and stack. It changes no object.
func Convert(ctx context.Context, estate Estate) (*Converted, error) {
	c := &converter{Estate: estate, now: time.Now().UTC(), names: map[string]int{}, providers: map[string]*provider{}, blocks: map[string]*block{}}
	c.Converted = Converted{StackConfig: resource.PropertyMap{}, Notes: map[string][]string{}, Reasons: map[string]string{}, Record: &record.Record{
		Format: record.Format, Lineage: c.State.Lineage, Serial: c.State.Serial, TerraformVersion: c.State.TerraformVersion,
		Providers: map[string]record.Provider{}, Outputs: map[string]record.Output{},
	}}
	c.Config.UseState(c.State)
	c.stackURN = resource.DefaultRootStackURN(tokens.QName(c.Stack), tokens.PackageName(c.Project))
	c.addResource(apitype.ResourceV3{URN: c.stackURN})
	for _, pkg := range c.Packages {
		c.builder.Reserve(pkg.Name)
	}

	if err := c.readBlocks(); err != nil {
		return nil, err
	}
	if err := c.startProviders(ctx); err != nil {
		return nil, err
	}
	c.nameInstances()
	c.sortBlocks()
	if err := c.describe(ctx); err != nil {
		return nil, err
	}
	for _, b := range c.ordered {
		for _, in := range b.instances {
			if err := c.declare(ctx, in); err != nil {
				return nil, fmt.Errorf("%s: %w", in.Address, err)
			}
		}
	}
	for _, p := range c.sortedProviders() {
		c.declareProvider(p)
	}
	if err := c.declareOutputs(); err != nil {
		return nil, err
	}
	for _, address := range c.Config.RootBlocks() {
		name, isOutput := strings.CutPrefix(address, "output.")
		if _, hasValue := c.State.Outputs[name]; c.blocks[address] == nil && (!isOutput || !hasValue) {
			c.Record.Unused = append(c.Record.Unused, address)
		}
	}
	c.Program = c.builder.Source()
	return &c.Converted, nil
}

// describe has the providers choose the inputs of every instance. It is the one slow step, and needs no order.
func (c *converter) describe(ctx context.Context) error {
	var instances []*instance
	for _, b := range c.ordered {
		instances = append(instances, b.instances...)
	}
	c.Progress("Choosing the inputs of " + tfstate.Count(len(instances)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4 * runtime.NumCPU())
	step := steps{total: len(instances), progress: c.Progress, reported: time.Now()}
	for _, in := range instances {
		if ctx.Err() != nil {
			break
		}
		step.next()
		group.Go(func() (err error) {
			if in.adoption, err = in.provider.server.Describe(about(ctx, in.Address.String()), in.urn, in.foreign()); err != nil {
				return fmt.Errorf("%s: %w", in.Address, err)
			}
			return nil
		})
	}
	interrupted := context.Cause(ctx)
	if err := group.Wait(); err != nil {
		return err
	}
	return interrupted
}

// subjectKey holds in a context what a provider's warnings are about.
type subjectKey struct{}

func about(ctx context.Context, subject string) context.Context {
	return context.WithValue(ctx, subjectKey{}, subject)
}

// steps says every few seconds how far a long task has come.
type steps struct {
	done, total int
	progress    func(string)
	reported    time.Time
}

func (s *steps) next() {
	if time.Since(s.reported) > 5*time.Second {
		s.reported = time.Now()
		s.progress(fmt.Sprintf("  %d of %d", s.done, s.total))
	}
	s.done++
}

func (in *instance) foreign() server.Foreign {
	foreign := server.Foreign{
		Stored:  client.Stored{Version: in.SchemaVersion, JSON: in.Attributes, Private: in.Private},
		Tainted: in.Status == tfstate.Tainted, Written: in.block.written,
		MarkSensitive: func(v cty.Value) cty.Value { return tfstate.Mark(v, in.Sensitive) },
	}
	if len(in.Identity) > 0 && string(in.Identity) != "null" {
		foreign.Identity = &client.StoredIdentity{JSON: in.Identity}
		if in.IdentityVersion != nil {
			foreign.Identity.Version = *in.IdentityVersion
		}
	}
	return foreign
}

func (c *converter) urn(token, name string) resource.URN {
	return resource.NewURN(tokens.QName(c.Stack), tokens.PackageName(c.Project), "", tokens.Type(token), name)
}

func (c *converter) addResource(r apitype.ResourceV3) {
	r.Type, r.Created, r.Modified = r.URN.Type(), &c.now, &c.now
	c.Resources = append(c.Resources, r)
}

func (c *converter) notef(subject, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.Notes[subject], note) {
		c.Notes[subject] = append(c.Notes[subject], note)
	}
}
