//go:build unix

package livetest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

const keystoneConfig = `[database]
connection = sqlite:///%[1]s/keystone.db
[identity]
password_hash_rounds = 4
[fernet_tokens]
key_repository = %[1]s/keys
[fernet_receipts]
key_repository = %[1]s/keys
[credential]
key_repository = %[1]s/keys
`

// Keystone is a running OpenStack identity server, with a user and a project named "admin" in the default domain.
type Keystone struct {
	// URL is the root of the API, ending in /v3.
	URL      string
	Password string
	// Env signs an OpenStack client in as admin.
	Env []string
}

// StartKeystone starts a server on a new SQLite database.
func StartKeystone(t testing.TB) Keystone {
	t.Helper()
	dir, port := t.TempDir(), freePort(t)
	config := filepath.Join(dir, "keystone.conf")
	writeFile(t, config, fmt.Sprintf(keystoneConfig, dir))
	for _, name := range []string{"0", "1"} { // The staged and the primary Fernet key.
		key := make([]byte, 32)
		_, _ = rand.Read(key)
		writeFile(t, filepath.Join(dir, "keys", name), base64.URLEncoding.EncodeToString(key))
	}
	env := append(Environ(t), "OS_KEYSTONE_CONFIG_DIR="+dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(Tool(t, name), args...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}

	server := Keystone{URL: "http://127.0.0.1:" + port + "/v3", Password: "live-administrator"}
	server.Env = []string{
		"OS_AUTH_URL=" + server.URL, "OS_REGION_NAME=live", "OS_USERNAME=admin", "OS_PASSWORD=" + server.Password,
		"OS_PROJECT_NAME=admin", "OS_USER_DOMAIN_ID=default", "OS_PROJECT_DOMAIN_ID=default",
	}
	// Keystone leaves reads open, which lock out its own writes in SQLite's default journal mode.
	Run(t, command("/usr/bin/python3", "-c", "import sqlite3; sqlite3.connect('keystone.db').execute('pragma journal_mode=wal')"))
	Run(t, command("keystone-manage", "--config-file", config, "db_sync"))
	Run(t, command("keystone-manage", "--config-file", config, "bootstrap", "--bootstrap-password", server.Password,
		"--bootstrap-region-id", "live", "--bootstrap-public-url", server.URL, "--bootstrap-admin-url", server.URL))
	serve(t, command("keystone-wsgi-public", "--host", "127.0.0.1", "--port", port), accepts(port))
	return server
}
