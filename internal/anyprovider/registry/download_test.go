package registry_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
)

// withFolders is the package as `zip -r` makes it, with an entry for each folder.
func withFolders(t *testing.T) []byte {
	const version = "1.0.0"
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, entry := range [][2]string{{"docs/", ""}, {"docs/README", "hi"}, {"terraform-provider-toy_v" + version, "toy " + version}} {
		file, err := writer.Create(entry[0])
		require.NoError(t, err)
		_, err = file.Write([]byte(entry[1]))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return archive.Bytes()
}

// awkwardMirrors each serve 1.0.0 in a way that OpenTofu copes with. A live test asks tofu too.
var awkwardMirrors = map[string]func(*fixture){
	"entries for folders": func(f *fixture) { f.Publish("acme/toy", "1.0.0", withFolders(f.t)) },
	"relative link after a redirect": func(f *fixture) {
		r := f.publish("1.0.0")
		f.moveBeside(r, "/1.0.0.json",
			fmt.Sprintf(`{"archives":{%q:{"url":%q}}}`, registrytest.Platform, path.Base(r.Archive)))
	},
}

// moveBeside redirects the requests whose paths end in suffix to a document in the folder of the release's files.
func (f *fixture) moveBeside(r registrytest.Release, suffix, document string) {
	moved := path.Dir(r.Archive) + "/moved.json"
	f.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		switch {
		case strings.HasSuffix(request.URL.Path, suffix):
			http.Redirect(w, request, moved, http.StatusFound)
		case request.URL.Path == moved:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(document))
		default:
			return false
		}
		return true
	})
}

func (f *fixture) requireLogin(r registrytest.Release) {
	f.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		user, password, _ := request.BasicAuth()
		refused := request.URL.Path == r.Archive && user+":"+password != "me:hunter2"
		if refused {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	})
}

func TestAwkwardMirrors(t *testing.T) {
	for name, serve := range awkwardMirrors {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.source = mirrored
			f.write(".tofurc", f.mirrorConfig())
			serve(f)
			f.installs("", "1.0.0")
		})
	}
}

func TestRegistryLinksAreRelativeToTheLastRedirect(t *testing.T) {
	f := newFixture(t)
	r := f.publish("1.0.0")
	var description string
	f.Edit(r.Description, func(data []byte) []byte {
		description = strings.ReplaceAll(string(data), path.Dir(r.Archive)+"/", "")
		return nil
	})
	f.moveBeside(r, r.Description, description)
	f.installs("", "1.0.0")
}

func TestNetrc(t *testing.T) {
	f := newFixture(t)
	f.requireLogin(f.publish("1.0.0"))
	f.fails("", "401 Unauthorized; check the login for its host in .netrc")
	f.write(".netrc", "machine 127.0.0.1 login me hunter2\n")
	f.fails("", "401")
	require.Contains(t, f.said(), "not a valid .netrc file")
	require.NotContains(t, f.said(), "hunter2")

	for _, text := range []string{
		"\ufeffmachine 127.0.0.1\r\n login me\r\n password hunter2\r\n",
		"machine 127.0.0.1 login me password hunter2\ndefault login no password no",
		"machine other.invalid login no password no\nmachine " + f.Host + " login me password hunter2",
		"default login me password hunter2",
	} {
		f.cache = t.TempDir()
		t.Setenv("NETRC", f.write("elsewhere", text))
		f.installs("", "1.0.0")
	}
}

func TestRetryAfter(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	var first atomic.Pointer[time.Time]
	busy := func(seconds string) {
		f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			now := time.Now()
			if first.CompareAndSwap(nil, &now); now.Sub(*first.Load()) >= time.Second {
				return false
			}
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
	}
	busy("3600")
	f.fails("", "429 Too Many Requests")
	require.Len(t, f.Requests(), 1)

	first.Store(nil)
	busy("1")
	f.installs("", "1.0.0")
	require.Contains(t, f.said(), "trying again in 1s")
}
