package testprovider_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

const worker = "testprovider:index/worker:Worker"

func router() object {
	return object{
		"name": "router", "script": "v1", "deployKey": "key-1",
		"settings": object{"retry_policy": list{1, "two", object{"camelKey": true}}},
		"limits":   object{"memoryMb": 128},
		"routes":   list{object{"pattern": "/z"}, object{"pattern": "/a", "priority": 1}},
		"bindings": object{"user_db": object{"serviceUrl": "db.test", "password": "hunter2"}},
		"logging":  object{"level": "info", "sampleRate": 0.1},
	}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestWorkerLifecycle(t *testing.T) {
	e, inputs := start(t), router()
	w := e.declare(worker, "router").create(inputs)
	attributes := e.stored("worker")["attributes"].(object)
	require.Equal(t, w.id, attributes["id"])
	require.Equal(t, object{"cpu_ms": 50.0, "memory_mb": 128.0}, attributes["limits"])
	require.Equal(t, object{"retry_policy": list{1.0, "two", object{"camelKey": true}}}, attributes["settings"].(object)["value"])
	require.Equal(t, secret("hunter2"), e.at(w.outputs, "bindings.user_db.password"))
	require.Equal(t, secret("key-1"), e.at(w.inputs, "deployKey"))
	require.NotContains(t, w.outputs.String(), "key-1")
	require.Nil(t, w.diff(inputs))
	w.requireCleanRefresh()

	// Each update must present the revision that the one before left in private state.
	for revision := 2; revision <= 3; revision++ {
		inputs["script"], inputs["deployKey"] = fmt.Sprint("v", revision), fmt.Sprint("key-", revision)
		require.Equal(t, changes{"script": "UPDATE"}, w.diff(inputs))
		require.NoError(t, w.update(inputs))
		require.EqualValues(t, revision, e.stored("worker")["revision"])
		require.Equal(t, digest(inputs["deployKey"].(string)), e.stored("worker")["deploy_key_sha256"])
	}

	e.drift("worker", func(stored object) { stored["revision"] = 9 })
	inputs["script"] = "v10"
	require.ErrorContains(t, w.update(inputs), "refresh it")
	w.read()
	require.NoError(t, w.update(inputs))

	twin := w.imported()
	require.Equal(t, e.at(w.outputs, "settings"), e.at(twin.inputs, "settings"))
	require.NoError(t, twin.update(router()))
	twin.delete()
	require.Empty(t, e.files("worker"))
	w.read()
	require.Empty(t, w.id)
}

func TestWorkerDiffs(t *testing.T) {
	w := start(t).declare(worker, "router").create(router())
	for name, c := range map[string]struct {
		property string
		value    any
		want     changes
	}{
		"a write-only value alone": {"deployKey", "key-2", nil},
		"reordered routes":         {"routes", list{object{"pattern": "/a", "priority": 1}, object{"pattern": "/z"}}, nil},
		"one route": {
			"routes", list{object{"pattern": "/z"}, object{"pattern": "/a", "priority": 2}}, changes{"routes[1].priority": "UPDATE"},
		},
		"a nested default": {"limits", object{"memoryMb": 128, "cpuMs": 10}, changes{"limits.cpuMs": "UPDATE"}},
		"no single block":  {"logging", nil, changes{"logging": "DELETE"}},
		"a retyped value":  {"settings", 1, changes{"settings": "UPDATE"}},
		"a new name":       {"name", "other", changes{"name": "UPDATE_REPLACE"}},
	} {
		inputs := router()
		inputs[c.property] = c.value
		require.Equal(t, c.want, w.diff(inputs), name)
	}
}

func TestWorkerTimeouts(t *testing.T) {
	for name, c := range map[string]struct {
		block  any
		custom float64
		want   string
	}{
		"the provider's":   {nil, 0, "10m0s"},
		"from the block":   {object{"create": "3m", "update": "3m"}, 0, "3m0s"},
		"from the options": {nil, 90, "1m30s"},
	} {
		t.Run(name, func(t *testing.T) {
			e, inputs := start(t), object{"script": "v1", "timeouts": c.block}
			w := e.declare(worker, "w")
			w.timeout = c.custom
			w.create(inputs)
			require.Equal(t, c.want, e.stored("worker")["timeout"])
			require.Nil(t, w.diff(inputs))

			inputs["script"] = "v2"
			require.NoError(t, w.update(inputs))
			require.Equal(t, c.want, e.stored("worker")["timeout"])
			w.requireCleanRefresh()
			require.Nil(t, w.diff(inputs))
		})
	}
}

func TestAResourceWithNoID(t *testing.T) {
	e := start(t)
	v := e.declare("testprovider:index/variable:Variable", "v").create(object{"key": "../region", "value": "eu"})
	require.Equal(t, "../region", v.id)
	require.NoError(t, v.update(object{"key": "../region", "value": "us"}))
	require.Equal(t, object{"key": "../region", "value": "us"}, e.stored("variable"))
	require.Equal(t, e.decode(v.inputs)["value"], e.at(v.imported().inputs, "value"))
	v.delete()
	require.Empty(t, e.files("variable"))
}

func TestATokenIsSecretRenewedAndClosed(t *testing.T) {
	e := start(t)
	token := e.invoke("testprovider:index/openToken:openToken", object{"scope": "read", "lifetimeMs": 20})
	require.Equal(t, secret(e.stored("token")["value"].(string)), token["value"])
	require.Eventually(t, func() bool { return e.stored("token")["renewals"].(float64) >= 2 }, time.Minute, 10*time.Millisecond)

	_, err := e.rpc.Cancel(t.Context(), &emptypb.Empty{})
	require.NoError(t, err)
	require.Empty(t, e.files("token"))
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
	e, ids := start(t), map[string]string{}
	for _, name := range []string{"api-a", "api-b", "api-c", "web"} {
		ids[name] = e.declare(worker, name).create(object{"name": name, "script": "v1"}).id
	}
	delete(ids, "web")
	listAll := func(limit, pageSize int64) map[string]string {
		for results := (&listing{ids: map[string]string{}}); ; {
			req := &pulumirpc.ListRequest{
				Token: worker, Query: e.encode(object{"namePrefix": "api-"}),
				Limit: limit, PageSize: pageSize, ContinuationToken: results.next,
			}
			results.next = ""
			require.NoError(t, e.rpc.List(req, results))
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
	e := start(t)
	for _, c := range []struct {
		args object
		want resource.PropertyValue
	}{
		{object{"host": "CDN.test"}, resource.NewProperty("cdn.test/")},
		{object{"host": "h", "segments": list{"a", "b"}}, resource.NewProperty("h/a/b")},
		{object{"host": "h", "segments": list{secret("s")}}, secret("h/s")},
	} {
		require.Equal(t, resource.PropertyMap{"result": c.want}, e.invoke(cacheKey, c.args))
	}

	resp, err := e.rpc.Invoke(t.Context(), &pulumirpc.InvokeRequest{Tok: cacheKey, Args: e.encode(object{"host": ""})})
	require.Contains(t, fmt.Sprint(resp.GetFailures(), err), "the host name is empty")
}
