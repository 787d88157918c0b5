package enginetest

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

// NewRun tells the plugin that another run of the engine begins.
func (e *Engine) NewRun() {
	_, err := e.Server.Handshake(e.T.Context(), &pulumirpc.ProviderHandshakeRequest{})
	require.NoError(e.T, err)
}

// Succeed creates a successor with no Diff, as `up --replace` does, and returns the predecessor, which is yet to be
// deleted.
func (r *Resource) Succeed(program string) (predecessor *Resource) {
	r.T.Helper()
	old := *r
	require.NoError(r.T, r.create(program, false))
	return &old
}

// Doom does what the engine does before it deletes a resource to replace it: Check, Diff, and Check for the successor.
func (r *Resource) Doom(program string) {
	r.T.Helper()
	_, _, err := r.Plan(program)
	require.NoError(r.T, err)
	_, err = r.check(Properties(r.T, program), nil)
	require.NoError(r.T, err)
}

// DoomUnseen does what the engine does before it deletes a resource for `up --replace`: only a Check for the successor.
func (r *Resource) DoomUnseen(program string) {
	r.T.Helper()
	_, err := r.check(Properties(r.T, program), nil)
	require.NoError(r.T, err)
}

// GoesWithParent asks, as the engine does, whether the resource is replaced if some inputs refer to a doomed parent.
func (r *Resource) GoesWithParent(references ...resource.PropertyKey) bool {
	r.T.Helper()
	asked := r.Inputs.Copy()
	for _, key := range references {
		asked[key] = resource.MakeComputed(resource.NewProperty(""))
	}
	response, err := r.diff(asked)
	require.NoError(r.T, err)
	return len(response.GetReplaces()) > 0
}
