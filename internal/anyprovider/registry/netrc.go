package registry

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"runtime"

	"github.com/bgentry/go-netrc/netrc"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// addNetrcLogin signs a download in with the user's .netrc, unless its address has a login of its own.
func addNetrcLogin(request *http.Request, warn printer) {
	home, _ := os.UserHomeDir()
	name := ".netrc"
	if runtime.GOOS == "windows" {
		name = "_netrc"
	}
	path := cmp.Or(os.Getenv("NETRC"), under(home, name))
	text, err := textfile.Read(path, maxConfigBytes)
	if request.URL.User != nil || errors.Is(err, fs.ErrNotExist) {
		return
	} else if err != nil {
		warn("Downloads do not use %s: %v", path, err)
		return
	}
	logins, err := netrc.Parse(bytes.NewReader(text))
	if err != nil {
		// The library's message quotes a word of the file, which may be a password.
		warn("Downloads do not use %s, which is not a valid .netrc file", path)
		return
	}
	// Terraform looks for the host with its port, and other programs without it.
	machine := logins.FindMachine(request.URL.Host)
	if machine == nil || machine.IsDefault() {
		machine = logins.FindMachine(request.URL.Hostname())
	}
	if machine != nil {
		request.SetBasicAuth(machine.Login, machine.Password)
	}
}
