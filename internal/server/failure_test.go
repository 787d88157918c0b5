package server_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// operations brings about each operation on a resource that was made from "{note: a}".
var operations = map[string]func(*enginetest.Resource) error{
	"create": func(r *enginetest.Resource) error { r.ID = ""; return r.TryUp("{note: a}") },
	"update": func(r *enginetest.Resource) error { return r.TryUp("{note: b}") },
	"read":   (*enginetest.Resource).Read,
	"delete": (*enginetest.Resource).Destroy,
}

// forEachOperation runs a test on each operation of each adapter.
func forEachOperation(t *testing.T, test func(t *testing.T, c *cloud, r *enginetest.Resource, operation string)) {
	for operation := range operations {
		t.Run(operation, func(t *testing.T) {
			forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) { test(t, c, declare(t, p).Up("{note: a}"), operation) })
		})
	}
}

func TestAHalfCreatedObjectIsRecordedAndReplaced(t *testing.T) {
	eachForBoth(t, map[string]bool{"at once": false, "after a refresh": true}, func(t *testing.T, c *cloud, p *info.Provider, refresh bool) {
		c.fail("create", errors.New("never became ready"))
		r := declare(t, p)
		require.ErrorContains(t, r.TryUp("{note: a}"), `acme:index/thing:Thing "web": never became ready`)
		require.Equal(t, []any{"id-1", "a", true}, []any{r.ID, r.Output("note"), r.Failed})

		c.during = nil
		if refresh {
			require.NoError(t, r.Read())
		}
		require.Equal(t, changes{"~ id: id-1 => <absent> (replace)"}, r.Diff("{note: a}"))
		c.calls = nil
		require.Empty(t, r.Up("{note: a}").Diff("{note: a}"))
		require.Equal(t, []string{"delete", "create"}, c.calls)
	})
}

func TestACreateThatMadeNothingIsNotRecorded(t *testing.T) {
	c := newCloud(t)
	c.assigned = `{id: ""}`
	c.fail("create", errors.New("quota exceeded"))
	r := declare(t, c.sdk(sdkThing()))
	require.EqualError(t, r.TryUp("{}"), `acme:index/thing:Thing "web": quota exceeded`)
	require.Empty(t, r.ID)
}

func TestAFailedUpdateKeepsItsResultAndIsRetried(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p).Up("{note: a, size: 1}")
		c.fail("update", errors.New("only the note was changed"))
		require.ErrorContains(t, r.TryUp("{note: b, size: 2}"), "only the note was changed")
		require.Equal(t, "b", r.Output("note"))

		c.during, c.remote = nil, "{size: 1}"
		require.Len(t, r.Diff("{note: b, size: 2}"), 1)
		r.Up("{note: b, size: 2}")
		require.Equal(t, `"b" 1`, c.member(c.prior, "note")+" "+c.member(c.prior, "size"))
		c.calls = nil
		require.Empty(t, r.Diff("{note: b, size: 2}"))
		require.Empty(t, c.calls)
	})
}

func TestAFailedUpdateThatTookEffectIsNotAppliedAgain(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p).Up("{note: a}")
		c.fail("update", errors.New("timed out waiting"))
		require.Error(t, r.TryUp("{note: b}"))
		c.calls = nil
		require.False(t, r.Up("{note: b}").Failed)
		require.NotContains(t, c.calls, "update")
	})
}

func TestAPanicFailsOnlyItsOperation(t *testing.T) {
	forEachOperation(t, func(t *testing.T, c *cloud, r *enginetest.Resource, operation string) {
		c.on(operation, func(context.Context) error { panic("index out of range") })
		err := operations[operation](r)
		require.ErrorContains(t, err, `acme:index/thing:Thing "web": the provider panicked, which is a bug in the provider: index out of range`)
		c.during = nil
		require.NoError(t, operations[operation](r))
	})
}

func TestCancelReachesTheProvidersContext(t *testing.T) {
	forEachOperation(t, func(t *testing.T, c *cloud, r *enginetest.Resource, operation string) {
		cancelled := make(chan error, 1)
		c.on(operation, func(ctx context.Context) error {
			go func() {
				_, err := r.Server.Cancel(t.Context(), &emptypb.Empty{})
				cancelled <- err
			}()
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Minute):
				return nil
			}
		})
		require.ErrorContains(t, operations[operation](r), "context canceled")
		require.NoError(t, <-cancelled)
		require.Equal(t, "id-1", r.ID)
	})
}

func TestSDKTimeouts(t *testing.T) {
	declared := 2 * time.Hour
	all := &schema.ResourceTimeout{Create: &declared, Update: &declared, Read: &declared, Delete: &declared}
	type limit struct {
		schema       *schema.ResourceTimeout
		custom, want time.Duration
	}
	each(t, map[string]limit{
		"the SDK's":              {nil, 0, 20 * time.Minute},
		"the schema's":           {all, 0, declared},
		"the schema's default":   {&schema.ResourceTimeout{Default: &declared}, 0, declared},
		"the user's":             {all, 7 * time.Minute, 7 * time.Minute},
		"the user's, undeclared": {nil, 3 * time.Hour, 3 * time.Hour},
	}, func(t *testing.T, tc limit) {
		for operation, operate := range operations {
			for _, linked := range []bool{true, false} {
				c := newCloud(t)
				thing := c.sdkResource(fields{"note": text()})
				thing.Timeouts = tc.schema
				p := c.sdkProvider(thing)
				if !linked {
					p = overProtocol(thing)
				}
				r := declare(t, p).Up("{note: a}")
				var got time.Duration
				c.on(operation, func(ctx context.Context) error {
					deadline, _ := ctx.Deadline()
					got = time.Until(deadline).Round(time.Minute)
					return nil
				})
				r.Timeout = tc.custom.Seconds()
				require.NoError(t, operate(r))
				// Nothing tells that such a resource is the SDK's until there is a plan, and a read has none.
				if !linked && operation == "read" && tc.schema == nil && tc.custom > 0 {
					requireWarning(t, r.Engine, "customTimeouts.read has no effect")
					continue
				}
				require.Equal(t, tc.want, got, "%s, linked: %v", operation, linked)
				if operation == "create" {
					require.Empty(t, r.Diff("{note: a}"))
				}
			}
		}
	})
}

func TestFrameworkTimeouts(t *testing.T) {
	timed := withID(attributes{"note": optionalString})
	timed.Blocks = map[string]fwschema.Block{"timeouts": fwschema.SingleNestedBlock{Attributes: attributes{
		"create": optionalString, "update": optionalString, "read": optionalString, "delete": optionalString,
	}}}
	each(t, map[string]string{"alone": "null", "over the program's": "{create: m15, read: m16}"}, func(t *testing.T, written string) {
		c := newCloud(t)
		r := declare(t, c.framework(timed))
		r.Timeout = 90
		for i, operation := range []string{"create", "update"} {
			program := "{note: " + "ab"[i:i+1] + ", timeouts: " + written + "}"
			r.Up(program)
			require.Equal(t, `"1m30s"`, c.member(c.member(c.config, "timeouts"), operation))
			require.Equal(t, written, enginetest.Text(r.Outputs["timeouts"]))
			require.Empty(t, r.Diff(program))
		}
		require.Empty(t, r.Refresh())
		requireWarning(t, r.Engine, "customTimeouts.read has no effect")
		require.Equal(t, written, enginetest.Text(r.Outputs["timeouts"]))
		require.NoError(t, r.Destroy())
		require.Equal(t, `"1m30s"`, c.member(c.member(c.prior, "timeouts"), "delete"))
	})

	r := declare(t, newCloud(t).framework(frameworkThing()))
	r.Timeout = 90
	requireWarning(t, r.Up("{}").Engine, "customTimeouts.create has no effect")
}

// faulty is a Framework resource that may edit its plan and its result.
type faulty struct {
	thing
	plan, result map[string]types.String
}

func (r faulty) ModifyPlan(ctx context.Context, _ fwresource.ModifyPlanRequest, resp *fwresource.ModifyPlanResponse) {
	for name, v := range r.plan {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root(name), v)...)
	}
}

func (r faulty) Create(ctx context.Context, req fwresource.CreateRequest, resp *fwresource.CreateResponse) {
	r.thing.Create(ctx, req, resp)
	for name, v := range r.result {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), v)...)
	}
}

func TestAProviderIsBlamedForBreakingTheRules(t *testing.T) {
	type set = map[string]types.String
	type breach struct {
		plan, result set
		want         string
	}
	other := types.StringValue("other")
	each(t, map[string]breach{
		"a plan that changes the config": {plan: set{"name_prefix": other}, want: "an invalid plan, which is a bug in the provider:\nnamePrefix: "},
		"a plan that sets what is unset": {plan: set{"note": other}, want: "an invalid plan, which is a bug in the provider:\nnote: "},
		"a result that is not the plan":  {result: set{"password": other}, want: "an inconsistent result, which is a bug in the provider:\npassword: "},
		"a result that is still unknown": {result: set{"arn": types.StringUnknown()}, want: "an inconsistent result, which is a bug in the provider:\narn: the result is not known"},
	}, func(t *testing.T, tc breach) {
		c := newCloud(t)
		r := declare(t, c.frameworkProvider(faulty{c.frameworkResource(frameworkThing()), tc.plan, tc.result}))
		err := r.TryUp("{namePrefix: a, password: hunter2}")
		require.ErrorContains(t, err, tc.want)
		require.NotContains(t, err.Error(), "hunter2")
		require.Equal(t, tc.result != nil, r.ID == "id-1", "what was created is recorded")
		require.False(t, r.Outputs.ContainsUnknowns())
	})
}

func TestTheSDKMayReturnWhatItDidNotPlan(t *testing.T) {
	c := newCloud(t)
	c.assigned = "{note: other}"
	require.Equal(t, "other", declare(t, c.sdk(sdkThing())).Up("{note: a}").Output("note"))
}

func TestAWarningDoesNotFailAnOperation(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(sdkThing())
	thing.UpdateContext = func(context.Context, *schema.ResourceData, any) sdkdiag.Diagnostics {
		return sdkdiag.Diagnostics{{Severity: sdkdiag.Warning, Summary: "Slow", Detail: "it may take a day"}}
	}
	r := declare(t, c.sdkProvider(thing)).Up("{note: a}").Up("{note: b}")
	requireWarning(t, r.Engine, "Slow: it may take a day")
}

func TestBytesThatAreNotUTF8LoseNothing(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(sdkThing())
	thing.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) sdkdiag.Diagnostics {
		d.SetId("id-1")
		return sdkdiag.FromErr(errors.Join(d.Set("arn", "caf\xe9"), errors.New("body: caf\xe9")))
	}
	r := declare(t, c.sdkProvider(thing))
	require.ErrorContains(t, r.TryUp("{}"), "body: caf\uFFFD")
	require.Equal(t, "id-1", r.ID)
	require.Equal(t, "caf\uFFFD", r.Outputs["arn"].StringValue())
}

func TestNothingIsDeletedForASuccessorThatCannotBePlanned(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(sdkThing())
	thing.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if d.Id() == "" && d.Get("name") == "b" {
			return errors.New("that name is reserved")
		}
		return nil
	}
	_, _, err := declare(t, c.sdkProvider(thing)).Up("{name: a}").Plan("{name: b}")
	require.ErrorContains(t, err, "that name is reserved")
}
