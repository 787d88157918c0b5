package testprovider_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
)

const worker = "testprovider:index/worker:Worker"

// router is a program. A property that is added at its end replaces the one of that name.
const router = `
name: router
script: v1
deployKey: key-1
settings: {retry_policy: [1, two, {camelKey: true}]}
limits: {memoryMb: 128}
routes: [{pattern: /z}, {pattern: /a, priority: 1}]
bindings: {user_db: {serviceUrl: db.test, password: hunter2}}
logging: {level: info, sampleRate: 0.1}
`

func TestWorkerLifecycle(t *testing.T) {
	c := start(t)
	w := c.Declare(worker, "router").Up(router)
	attributes := c.stored("worker")["attributes"].(object)
	require.Equal(t, w.ID, attributes["id"])
	require.Equal(t, object{"cpu_ms": 50.0, "memory_mb": 128.0}, attributes["limits"])
	require.Equal(t, object{"retry_policy": list{1.0, "two", object{"camelKey": true}}}, attributes["settings"].(object)["value"])
	require.Equal(t, "!secret hunter2", w.Output("bindings.user_db.password"))
	require.Equal(t, "!secret key-1", w.Input("deployKey"))
	require.NotContains(t, enginetest.Wire(t, w.Outputs).String(), "key-1")
	require.Empty(t, w.Diff(router))
	requireCleanRefresh(w)

	// Each update must present the revision that the one before left in private state.
	for revision := 2; revision <= 3; revision++ {
		key := fmt.Sprint("key-", revision)
		program := router + fmt.Sprintf("script: v%d\ndeployKey: %s", revision, key)
		require.Equal(t, changes{fmt.Sprintf("~ script: v%d => v%d", revision-1, revision)}, w.Diff(program))
		w.Up(program)
		require.EqualValues(t, revision, c.stored("worker")["revision"])
		require.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(key))), c.stored("worker")["deploy_key_sha256"])
	}

	c.drift("worker", "revision", 9)
	require.ErrorContains(t, w.TryUp(router+"script: v10"), "refresh it")
	require.NoError(t, w.Read())
	w.Up(router + "script: v10")

	twin := imported(w)
	require.Equal(t, w.Outputs["settings"], twin.Inputs["settings"])
	twin.Up(router)
	require.EqualValues(t, 11, c.stored("worker")["revision"])
	require.NoError(t, twin.Destroy())
	require.Empty(t, c.files("worker"))
	require.NoError(t, w.Read())
	require.Empty(t, w.ID)
}

func TestWorkerDiffs(t *testing.T) {
	w := start(t).Declare(worker, "router").Up(router)
	for name, test := range map[string]struct {
		edit string
		want changes
	}{
		"a write-only value alone": {"deployKey: key-2", nil},
		"reordered routes":         {"routes: [{pattern: /a, priority: 1}, {pattern: /z}]", nil},
		"one route":                {"routes: [{pattern: /z}, {pattern: /a, priority: 2}]", changes{"~ routes[1].priority: 1 => 2"}},
		"a nested default":         {"limits: {memoryMb: 128, cpuMs: 10}", changes{"~ limits.cpuMs: 50 => 10"}},
		"no single block":          {"logging: null", changes{"- logging: {level: info, sampleRate: 0.1}"}},
		"a retyped value":          {"settings: 1", changes{"~ settings: {retry_policy: [1, two, {camelKey: true}]} => 1"}},
		"a new name":               {"name: other", changes{"~ name: router => other (replace)"}},
	} {
		require.Equal(t, test.want, w.Diff(router+test.edit), name)
	}
}

func TestWorkerTimeouts(t *testing.T) {
	for name, test := range map[string]struct {
		block  string
		custom float64
		want   string
	}{
		"the provider's":   {"null", 0, "10m0s"},
		"from the block":   {"{create: 3m, update: 3m}", 0, "3m0s"},
		"from the options": {"null", 90, "1m30s"},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			w := c.Declare(worker, "w")
			w.Timeout = test.custom
			for revision := 1; revision <= 2; revision++ {
				program := fmt.Sprintf("{script: v%d, timeouts: %s}", revision, test.block)
				w.Up(program)
				require.Subset(t, c.stored("worker"), object{"revision": float64(revision), "timeout": test.want})
				require.Empty(t, w.Diff(program))
			}
			w.Timeout = 0 // a worker has no read timeout
			requireCleanRefresh(w)
			require.Empty(t, w.Diff("{script: v2, timeouts: "+test.block+"}"))
		})
	}
}

func TestAResourceWithNoID(t *testing.T) {
	c := start(t)
	v := c.Declare("testprovider:index/variable:Variable", "v").Up("{key: ../region, value: eu}")
	require.Equal(t, "../region", v.ID)
	v.Up("{key: ../region, value: us}")
	require.Equal(t, object{"key": "../region", "value": "us"}, c.stored("variable"))
	require.Equal(t, "us", imported(v).Input("value"))
	require.NoError(t, v.Destroy())
	require.Empty(t, c.files("variable"))
}

func TestATokenIsSecretRenewedAndClosed(t *testing.T) {
	c := start(t)
	token, err := c.Invoke("testprovider:index/openToken:openToken", "{scope: read, lifetimeMs: 20}")
	require.NoError(t, err)
	require.Equal(t, enginetest.Value(t, fmt.Sprintf("!secret %q", c.stored("token")["value"])), token["value"])
	require.Eventually(t, func() bool { return c.stored("token")["renewals"].(float64) >= 2 }, time.Minute, 10*time.Millisecond)

	_, err = c.Server.Cancel(t.Context(), &emptypb.Empty{})
	require.NoError(t, err)
	require.Empty(t, c.files("token"))
}

// listing receives the results of a List.
type listing struct {
	grpc.ServerStream
	ids  map[string]string
	next string
}

func (*listing) Context() context.Context { return context.Background() }

func (l *listing) Send(resp *pulumirpc.ListResponse) error {
	if result := resp.GetResult(); result != nil {
		l.ids[result.Name] = result.Id
	}
	l.next = resp.GetContinuation().GetContinuationToken()
	return nil
}

func TestListingWorkers(t *testing.T) {
	c, ids := start(t), map[string]string{}
	for _, name := range []string{"api-a", "api-b", "api-c", "web"} {
		ids[name] = c.Declare(worker, name).Up("{script: v1, name: " + name + "}").ID
	}
	delete(ids, "web")
	listAll := func(limit, pageSize int64) map[string]string {
		for results := (&listing{ids: map[string]string{}}); ; {
			req := &pulumirpc.ListRequest{
				Token: worker, Query: enginetest.Wire(t, enginetest.Properties(t, "{namePrefix: api-}")),
				Limit: limit, PageSize: pageSize, ContinuationToken: results.next,
			}
			results.next = ""
			require.NoError(t, c.Server.List(req, results))
			if results.next == "" {
				return results.ids
			}
		}
	}
	require.Equal(t, ids, listAll(0, 0))
	require.Equal(t, ids, listAll(0, 2))
	require.Len(t, listAll(2, 0), 2)
}

func TestAFunction(t *testing.T) {
	const cacheKey = "testprovider:index/cacheKey:cacheKey"
	c := start(t)
	for args, want := range map[string]string{
		"{host: CDN.test}":                 "{result: cdn.test/}",
		"{host: h, segments: [a, b]}":      "{result: h/a/b}",
		"{host: h, segments: [!secret s]}": "{result: !secret h/s}",
	} {
		result, err := c.Invoke(cacheKey, args)
		require.NoError(t, err)
		require.Equal(t, enginetest.Properties(t, want), result)
	}

	_, err := c.Invoke(cacheKey, `{host: ""}`)
	require.ErrorContains(t, err, "the host name is empty")
}
