package enginetest

import (
	"cmp"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
)

// Resource is a resource in a stack. Setting its Engine swaps the provider.
type Resource struct {
	*Engine
	URN resource.URN

	// ID is empty while the stack has no object.
	ID              string
	Inputs, Outputs resource.PropertyMap
	// Failed says that the last create or update left an object behind with its error.
	Failed              bool
	RefreshBeforeUpdate bool

	IgnoreChanges []string
	// Timeout is the option customTimeouts, in seconds, for every operation.
	Timeout    float64
	Autonaming *pulumirpc.CheckRequest_AutonamingOptions

	checks int
}

// Declare returns a resource that is not yet in the stack.
func (e *Engine) Declare(token, name string) *Resource {
	return &Resource{Engine: e, URN: URN(token, name)}
}

// hashed writes properties as the engine does for all but new inputs: an asset is its hash alone.
func (r *Resource) hashed(properties resource.PropertyMap) *structpb.Struct {
	return write(r.T, properties, true)
}

// Check returns a program's checked inputs. Each failure is a line of the error: "[PATH] REASON".
func (r *Resource) Check(program string) (resource.PropertyMap, error) {
	return r.check(Properties(r.T, program), r.Inputs)
}

func (r *Resource) check(news, olds resource.PropertyMap) (resource.PropertyMap, error) {
	for _, text := range r.IgnoreChanges {
		if path, err := resource.ParsePropertyPath(text); err == nil && olds != nil {
			path.Reset(olds, news)
		}
	}
	r.checks++
	response, err := r.Server.Check(r.T.Context(), &pulumirpc.CheckRequest{
		Urn: string(r.URN), Olds: Wire(r.T, olds), News: Wire(r.T, news), Autonaming: r.Autonaming,
		RandomSeed: fmt.Append(nil, r.URN, r.checks),
	})
	return Unwire(r.T, response.GetInputs()), cmp.Or(err, failed(response.GetFailures()))
}

func (r *Resource) diff(news resource.PropertyMap) (*pulumirpc.DiffResponse, error) {
	return r.Server.Diff(r.T.Context(), &pulumirpc.DiffRequest{
		Urn: string(r.URN), Id: r.ID, Olds: r.hashed(r.Outputs), OldInputs: r.hashed(r.Inputs), News: r.hashed(news), IgnoreChanges: r.IgnoreChanges,
	})
}

// Plan checks a program and returns its inputs and their diff.
func (r *Resource) Plan(program string) (resource.PropertyMap, *pulumirpc.DiffResponse, error) {
	return r.PlanInputs(Properties(r.T, program))
}

// PlanInputs is Plan for a program that is at hand as properties.
func (r *Resource) PlanInputs(program resource.PropertyMap) (resource.PropertyMap, *pulumirpc.DiffResponse, error) {
	news, err := r.check(program, r.Inputs)
	if err != nil {
		return nil, nil, err
	}
	response, err := r.diff(news)
	return news, response, err
}

// Diff returns what a preview of a program shows.
func (r *Resource) Diff(program string) Changes {
	r.T.Helper()
	news, response, err := r.Plan(program)
	require.NoError(r.T, err)
	return display(r.T, response, sides{r.Outputs, news}, sides{r.Inputs, news}, false)
}

// RequireSame requires that a program plans no change, and returns its checked inputs.
func (r *Resource) RequireSame(program resource.PropertyMap) resource.PropertyMap {
	r.T.Helper()
	news, response, err := r.PlanInputs(program)
	require.NoError(r.T, err, r.URN)
	require.Empty(r.T, display(r.T, response, sides{r.Outputs, news}, sides{r.Inputs, news}, false), r.URN)
	return news
}

// Preview returns the outputs that a preview of a program gives.
func (r *Resource) Preview(program string) resource.PropertyMap {
	r.T.Helper()
	trial := *r
	require.NoError(r.T, trial.register(program, true))
	return trial.Outputs
}

// TryUp creates, updates or replaces the resource, as its program asks.
func (r *Resource) TryUp(program string) error { return r.register(program, false) }

// Up is TryUp for a program that must succeed.
func (r *Resource) Up(program string) *Resource {
	r.T.Helper()
	require.NoError(r.T, r.TryUp(program))
	return r
}

func (r *Resource) register(program string, preview bool) error {
	if r.ID == "" {
		return r.create(program, preview)
	}
	news, diff, err := r.Plan(program)
	switch {
	case err != nil:
		return err
	case len(diff.GetReplaces()) > 0 && preview:
		return r.create(program, true)
	case len(diff.GetReplaces()) > 0 && diff.GetDeleteBeforeReplace():
		if err := r.Delete(); err != nil {
			return err
		}
		return r.create(program, false)
	case len(diff.GetReplaces()) > 0:
		old := *r
		if err := r.create(program, false); err != nil {
			return err
		}
		return old.Delete()
	case diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME || r.Failed:
		return r.update(news, preview)
	}
	r.Inputs = news
	return nil
}

func (r *Resource) create(program string, preview bool) error {
	news, err := r.check(Properties(r.T, program), nil)
	if err != nil {
		return err
	}
	response, err := r.Server.Create(r.T.Context(), &pulumirpc.CreateRequest{
		Urn: string(r.URN), Properties: Wire(r.T, news), Timeout: r.Timeout, Preview: preview,
	})
	if left := leftBehind(err); left != nil {
		r.ID, r.Inputs, r.Outputs, r.Failed = left.GetId(), news, Unwire(r.T, left.GetProperties()), true
	} else if err == nil {
		r.ID, r.Inputs, r.Outputs, r.Failed = response.GetId(), news, Unwire(r.T, response.GetProperties()), false
		r.RefreshBeforeUpdate = response.GetRefreshBeforeUpdate()
	}
	return err
}

func (r *Resource) update(news resource.PropertyMap, preview bool) error {
	response, err := r.Server.Update(r.T.Context(), &pulumirpc.UpdateRequest{
		Urn: string(r.URN), Id: r.ID, Olds: r.hashed(r.Outputs), OldInputs: r.hashed(r.Inputs), News: Wire(r.T, news),
		IgnoreChanges: r.IgnoreChanges, Timeout: r.Timeout, Preview: preview,
	})
	if left := leftBehind(err); left != nil {
		r.Outputs, r.Failed = Unwire(r.T, left.GetProperties()), true
	} else if err == nil {
		r.Inputs, r.Outputs, r.Failed = news, Unwire(r.T, response.GetProperties()), false
		r.RefreshBeforeUpdate = response.GetRefreshBeforeUpdate()
	}
	return err
}

func leftBehind(err error) *pulumirpc.ErrorResourceInitFailed {
	if status, ok := rpcerror.FromError(err); ok && err != nil {
		for _, detail := range status.Details() {
			if object, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok {
				return object
			}
		}
	}
	return nil
}

// Read replaces the stored resource with what the provider finds. With only an ID, that is an import.
func (r *Resource) Read() error {
	response, err := r.Server.Read(r.T.Context(), &pulumirpc.ReadRequest{
		Urn: string(r.URN), Id: r.ID, Properties: r.hashed(r.Outputs), Inputs: r.hashed(r.Inputs), Timeout: r.Timeout,
	})
	if err == nil {
		r.ID, r.Inputs, r.Outputs, r.Failed = response.GetId(), Unwire(r.T, response.GetInputs()), Unwire(r.T, response.GetProperties()), false
		r.RefreshBeforeUpdate = response.GetRefreshBeforeUpdate()
	}
	return err
}

// Import reads an object that must exist.
func (r *Resource) Import(id string) *Resource {
	r.T.Helper()
	r.ID, r.Inputs, r.Outputs = id, nil, nil
	require.NoError(r.T, r.Read())
	require.NotEmpty(r.T, r.ID)
	return r
}

// Refresh reads an object that must exist, and returns the drift that is shown: an inverted diff with the old inputs.
func (r *Resource) Refresh() Changes {
	r.T.Helper()
	old := *r
	require.NoError(r.T, r.Read())
	require.NotEmpty(r.T, r.ID)
	response, err := r.diff(old.Inputs)
	require.NoError(r.T, err)
	return display(r.T, response, sides{old.Outputs, r.Outputs}, sides{old.Inputs, r.Inputs}, true)
}

// Destroy deletes the object, in a run of its own.
func (r *Resource) Destroy() error {
	r.NewRun()
	return r.Delete()
}

// Delete deletes the object, in the run that is under way.
func (r *Resource) Delete() error {
	_, err := r.Server.Delete(r.T.Context(), &pulumirpc.DeleteRequest{
		Urn: string(r.URN), Id: r.ID, Properties: r.hashed(r.Outputs), OldInputs: r.hashed(r.Inputs), Timeout: r.Timeout,
	})
	if err == nil {
		r.ID, r.Inputs, r.Outputs, r.Failed = "", nil, nil, false
	}
	return err
}

// Output returns the Text of the output at a path.
func (r *Resource) Output(path string) string { return r.at(r.Outputs, path) }

// Input returns the Text of the stored input at a path.
func (r *Resource) Input(path string) string { return r.at(r.Inputs, path) }

func (r *Resource) at(properties resource.PropertyMap, text string) string {
	r.T.Helper()
	path, err := resource.ParsePropertyPath(text)
	require.NoError(r.T, err)
	return lookUp(properties, path)
}

// RequireHidden requires that a text is not in the ID, nor in any part of the inputs and outputs that is not secret.
func (r *Resource) RequireHidden(text string) {
	r.T.Helper()
	require.NotContains(r.T, r.ID, text, "the ID")
	require.NotContains(r.T, Exposed(resource.NewProperty(r.Inputs)), text, "the inputs")
	require.NotContains(r.T, Exposed(resource.NewProperty(r.Outputs)), text, "the outputs")
}
