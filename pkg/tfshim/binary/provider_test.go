package binary

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	p6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

const patience = time.Minute

func TestEveryCallCrossesBothProtocolsUnchanged(t *testing.T) {
	for _, name := range []string{"five", "six"} {
		t.Run(name, func(t *testing.T) {
			p := open(t, link(t, "terraform-provider-"+name), Options{})
			for method, exchange := range exchanges {
				results := reflect.ValueOf(p).MethodByName(method).Call([]reflect.Value{reflect.ValueOf(t.Context()), reflect.ValueOf(exchange.request)})
				require.Nil(t, results[1].Interface(), method)
				assert.Equal(t, exchange.response, results[0].Interface(), method)
			}
			stream, err := p.ListResource(t.Context(), listRequest)
			require.NoError(t, err)
			assert.Equal(t, listResults, slices.Collect(stream.Results))

			large, err := act(p, "large "+strings.Repeat("x", 5<<20))
			require.NoError(t, err)
			assert.Equal(t, 10<<20, len(large), "messages exceed gRPC's default limit both ways")
		})
	}
}

func TestSchemasEqualThoseOfTheLinkedServer(t *testing.T) {
	for name, server := range map[string]*fake{"five": {}, "six": {nested: true}} {
		linked, path := protocol.NewProvider6(server), link(t, "terraform-provider-"+name)
		for _, run := range []string{"cold", "cached"} {
			t.Run(name+"/"+run, func(t *testing.T) {
				var log lines
				p := open(t, path, Options{Log: log.add})
				assert.Equal(t, describe(t, linked), describe(t, p))
				assert.Equal(t, run == "cold", strings.Contains(log.String(), "schema from"), "only a cold run asks the provider")
				assert.Nil(t, p.running())

				thing, err := p.Schema(tfshim.Resources, "x_thing")
				require.NoError(t, err)
				assert.Same(t, thing.Root.Fields["ingress"].Elem, thing.Root.Fields["egress"].Elem)
				_, err = p.Schema(tfshim.DataSources, "x_thing")
				assert.EqualError(t, err, `the provider has no data source named "x_thing"`)
			})
		}
	}
}

func describe(t *testing.T, p tfshim.Provider) []any {
	config, err := p.ConfigSchema()
	require.NoError(t, err)
	all := []any{config}
	for category := range tfshim.Actions + 1 {
		names, err := p.Names(category)
		require.NoError(t, err)
		require.NotEmpty(t, names)
		for _, name := range names {
			var member any
			if category == tfshim.Functions {
				member, err = p.Function(name)
			} else {
				member, err = p.Schema(category, name)
			}
			require.NoError(t, err)
			all = append(all, name, member)
		}
	}
	return all
}

func TestCachedSchemaIsAskedForOnlyWhereRequired(t *testing.T) {
	for name, want := range map[string]string{"five": "0", "old": "1"} {
		path := link(t, "terraform-provider-"+name)
		for _, run := range []string{"cold", "cached"} {
			calls, err := act(open(t, path, Options{}), "count")
			require.NoError(t, err)
			assert.Equal(t, want, calls, "%s, %s", name, run)
		}
	}
}

func TestUnwritableCacheIsNoFailure(t *testing.T) {
	path := link(t, "terraform-provider-six")
	t.Setenv("TRESTLE_CACHE_DIR", filepath.Join(path, "below-a-file"))
	var log lines
	open(t, path, Options{Log: log.add})
	assert.Contains(t, log.String(), "is not cached")
}

func TestOldProviderCannotList(t *testing.T) {
	p := open(t, link(t, "terraform-provider-old"), Options{})
	validated, err := p.ValidateListResourceConfig(t.Context(), &p6.ValidateListResourceConfigRequest{TypeName: "t"})
	require.NoError(t, err)
	assert.Equal(t, "Listing is not supported", validated.Diagnostics[0].Summary)
	stream, err := p.ListResource(t.Context(), listRequest)
	require.NoError(t, err)
	assert.Equal(t, []p6.ListResourceResult{{Diagnostics: validated.Diagnostics}}, slices.Collect(stream.Results))
}

func TestCancelledCallStillReturnsPartialState(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := open(t, link(t, "terraform-provider-five"), Options{Log: func(line string) {
		if strings.Contains(line, "applying") {
			cancel()
		}
	}})
	context.AfterFunc(ctx, func() { _, _ = p.StopProvider(ctx, &p6.StopProviderRequest{}) })
	response, err := p.ApplyResourceChange(ctx, &p6.ApplyResourceChangeRequest{TypeName: "slow"})
	require.NoError(t, err)
	assert.Equal(t, packed("partial"), response.NewState)
}

func TestDeathShowsLastOutput(t *testing.T) {
	t.Setenv("TF_LOG", "debug")
	for action, want := range map[string]string{
		"panic": "terraform-provider-six ended unexpectedly (exit status 2). Its last output:\npanic: the gearbox is gone",
		"exit":  "cannot go on",
	} {
		p := open(t, link(t, "terraform-provider-six"), Options{})
		for _, action := range []string{action, "count"} {
			_, err := act(p, action)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "request body")
		}
	}
}

type lines struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (l *lines) add(line string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.text.WriteString(line + "\n")
}

func (l *lines) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

func TestLogsFollowTheLevelAskedFor(t *testing.T) {
	for asked, level := range map[string]string{"": "info", "DEBUG": "debug", "1": "trace"} {
		t.Setenv("TF_LOG", asked)
		var log lines
		p := open(t, link(t, "terraform-provider-six"), Options{Log: log.add})
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_SIX"} {
			value, err := act(p, "env "+variable)
			require.NoError(t, err)
			assert.Equal(t, level, value)
		}
		_, err := act(p, "log")
		require.NoError(t, err)
		require.Eventually(t, func() bool { return strings.Contains(log.String(), "printed\n") }, patience, 10*time.Millisecond)
		p.Close()
		assert.Contains(t, log.String(), "[WARN] at warn key=value")
		assert.Equal(t, level != "info", strings.Contains(log.String(), "at debug"), level)
		assert.Equal(t, level == "trace", strings.Contains(log.String(), "at trace"), level)
	}
}

func TestChildDiesWithAKilledPlugin(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, listener.Close()) }()
	require.NoError(t, listener.SetDeadline(time.Now().Add(patience)))

	plugin := exec.Command(link(t, "plugin"), link(t, "terraform-provider-six"), listener.Addr().String())
	require.NoError(t, plugin.Start())
	held, err := listener.Accept()
	require.NoError(t, plugin.Process.Kill())
	require.NoError(t, err)
	require.Error(t, plugin.Wait())

	// The provider holds this connection for as long as it lives.
	require.NoError(t, held.SetDeadline(time.Now().Add(patience)))
	_, err = io.ReadAll(held)
	assert.NoError(t, err)
	assert.NoError(t, held.Close())
}

func TestClosedProviderStaysClosed(t *testing.T) {
	path := link(t, "terraform-provider-six")
	cold := open(t, path, Options{})
	child, err := cold.connect()
	require.NoError(t, err)
	cold.Close()
	assert.NotNil(t, child.process.state)

	cached := open(t, path, Options{})
	_, err = cached.StopProvider(t.Context(), &p6.StopProviderRequest{})
	require.NoError(t, err)
	cached.Close()
	_, err = act(cached, "count")
	assert.ErrorIs(t, err, errClosed)
	assert.Nil(t, cached.running())
}

func TestOpenLeavesNoProcess(t *testing.T) {
	var log lines
	open(t, link(t, "terraform-provider-six"), Options{Log: log.add})
	_, rest, _ := strings.Cut(log.String(), "schema from process ")
	var pid int
	_, err := fmt.Sscan(rest, &pid)
	require.NoError(t, err)
	process, err := os.FindProcess(pid)
	require.NoError(t, err)
	assert.ErrorIs(t, process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func TestLaterLinesOfAVerboseEntryStayHidden(t *testing.T) {
	t.Setenv("TF_LOG", "")
	const body = "[DEBUG] request:\n{\n  \"password\": \"hunter2\"\n}\n"
	for after, want := range map[string]string{
		"2026/01/02 03:04:05 cannot go on\n":                "2026/01/02 03:04:05 cannot go on",
		"[ERROR] refused:\nno quota\n":                      "[ERROR] refused:\nno quota",
		"panic: gone\nmain.go:1\n":                          "panic: gone\nmain.go:1",
		`{"@level":"debug","@message":"x"}` + "\nprinted\n": "printed",
	} {
		var log lines
		o := newOutput(log.add)
		_, err := io.WriteString(o.stream(), body+after)
		require.NoError(t, err)
		assert.Equal(t, ". Its last output:\n"+want, o.last())
		assert.Equal(t, want+"\n", log.String())
	}
}

func TestFileThatIsNoProvider(t *testing.T) {
	t.Setenv("TRESTLE_CACHE_DIR", t.TempDir())
	defer func(usual time.Duration) { startTime = usual }(startTime)
	for name, c := range map[string]struct {
		contents string
		mode     os.FileMode
		want     string
	}{
		"text":           {"hello", 0o700, "it is not a program that this machine can run"},
		"not executable": {"hello", 0o600, "it is not executable"},
		"fails":          {"#!/bin/sh\nprintf 'no library' >&2; exit 3", 0o700, "(exit status 3) without the plugin handshake. Its last output:\nno library"},
		"talks":          {"#!/bin/sh\nexec yes", 0o700, `it printed "y" in place of the plugin handshake`},
		"reads":          {"#!/bin/sh\nexec cat", 0o700, "(exit status 0) without the plugin handshake"},
		"protocol 4":     {"#!/bin/sh\necho '1|4|unix|none|netrpc'", 0o700, "Plugin version: 4"},
		"silent":         {"#!/bin/sh\nexec sleep 600", 0o700, "timeout"},
	} {
		if startTime = patience; name == "silent" {
			startTime = 100 * time.Millisecond
		}
		path := filepath.Join(t.TempDir(), "terraform-provider-x")
		require.NoError(t, os.WriteFile(path, []byte(c.contents), c.mode))
		_, err := Open(path, Options{})
		assert.ErrorContains(t, err, path+" did not start as a Terraform provider", name)
		assert.ErrorContains(t, err, c.want, name)
	}
	_, err := Open(t.TempDir(), Options{})
	assert.ErrorContains(t, err, "is not a file")
	_, err = Open(filepath.Join(t.TempDir(), "absent"), Options{})
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestBusyFileIsRetried(t *testing.T) {
	path := filepath.Join(t.TempDir(), "terraform-provider-wrapped")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o700)
	require.NoError(t, err)
	_, err = file.WriteString("#!/bin/sh\nexec '" + link(t, "terraform-provider-six") + "'\n")
	require.NoError(t, err)
	time.AfterFunc(200*time.Millisecond, func() { _ = file.Close() })
	_, err = act(open(t, path, Options{}), "count")
	assert.NoError(t, err)
}
