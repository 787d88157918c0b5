//go:build unix

package livetest

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	startLimit = 5 * time.Minute
	stopLimit  = 10 * time.Second
	logTail    = 4000 // bytes
)

// Moto is a running imitation of AWS.
type Moto struct {
	URL string
	// Env points an AWS client at the server, with made-up credentials.
	Env []string
}

// StartMoto starts moto_server.
func StartMoto(t testing.TB) Moto {
	t.Helper()
	port := freePort(t)
	cmd := exec.Command(Tool(t, "moto_server"), "--host", "127.0.0.1", "--port", port)
	cmd.Dir, cmd.Env = t.TempDir(), append(Environ(t), "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	serve(t, cmd, accepts(port))
	url := "http://127.0.0.1:" + port
	return Moto{URL: url, Env: []string{
		"AWS_ENDPOINT_URL=" + url, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=moto", "AWS_SECRET_ACCESS_KEY=moto",
	}}
}

// PostgresPassword is that of every server's superuser.
const PostgresPassword = "live-superuser"

// Postgres is a running PostgreSQL server.
type Postgres struct {
	// Env connects a client as the superuser.
	Env []string
}

// StartPostgres starts a server on a new cluster. PostgreSQL refuses root, so for root it runs as "nobody".
func StartPostgres(t testing.TB) Postgres {
	t.Helper()
	dir, err := os.MkdirTemp("", "postgres") // The parent of t.TempDir is closed to other users.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	passwordFile := filepath.Join(dir, "password")
	writeFile(t, passwordFile, PostgresPassword)
	owner := handOver(t, dir, passwordFile)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(Tool(t, name), append(args, "-D", "data")...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{}, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}

	Run(t, command("initdb", "--username=postgres", "--pwfile", passwordFile, "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"))
	port := freePort(t)
	server := Postgres{Env: []string{
		"PGHOST=127.0.0.1", "PGPORT=" + port, "PGUSER=postgres", "PGPASSWORD=" + PostgresPassword, "PGSSLMODE=disable",
	}}
	serve(t, command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"), func() bool {
		_, err := server.tryQuery(t, "select 1")
		return err == nil
	})
	return server
}

func (p Postgres) tryQuery(t testing.TB, sql string, env ...string) (string, error) {
	t.Helper()
	cmd := exec.Command(Tool(t, "psql"), "--no-psqlrc", "--no-align", "--tuples-only", "--command", sql)
	cmd.Env = slices.Concat(p.Env, env)
	result, err := run(cmd)
	return strings.TrimSpace(result.Stdout), err
}

// Query runs SQL that must succeed, and returns the rows with "|" between columns. The env entries override Env.
func (p Postgres) Query(t testing.TB, sql string, env ...string) string {
	t.Helper()
	rows, err := p.tryQuery(t, sql, env...)
	require.NoError(t, err)
	return rows
}

// handOver gives root's files to "nobody" and returns that user. For any other user it returns nil.
func handOver(t testing.TB, paths ...string) *syscall.Credential {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	require.NoError(t, err)
	for _, path := range paths {
		require.NoError(t, os.Chown(path, uid, gid))
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func accepts(port string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	}
}

// serve starts a server, waits until it is ready, and stops it when the test ends.
func serve(t testing.TB, cmd *exec.Cmd, ready func() bool) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		_ = log.Close()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		kill := time.AfterFunc(stopLimit, func() { _ = cmd.Process.Kill() })
		<-exited
		kill.Stop()
		if t.Failed() {
			printed, _ := os.ReadFile(log.Name())
			t.Logf("the last output of %s:\n%s", cmd, printed[max(0, len(printed)-logTail):])
		}
	})

	for deadline := time.After(startLimit); !ready(); {
		select {
		case <-time.After(200 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		t.Fatalf("%s did not start", cmd)
	}
}
