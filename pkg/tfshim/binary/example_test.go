package binary_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/binary"
)

func ExampleOpen() {
	path, remove := buildProvider()
	defer remove()

	p, err := binary.Open(path, binary.Options{})
	if err != nil {
		panic(err)
	}
	defer p.Close()
	fmt.Println(p.Names(tfshim.Resources))
	// Output: [testprovider_distribution testprovider_variable testprovider_worker] <nil>
}

// buildProvider builds the test provider in a temporary folder, which is the cache of its schemas too.
func buildProvider() (path string, remove func()) {
	folder, err := os.MkdirTemp("", "provider")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(folder, "terraform-provider-testprovider")
	build := exec.Command("go", "build", "-o", path, "github.com/trestle-iac/trestle/testprovider/cmd/terraform-provider-testprovider")
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	_ = os.Setenv("TRESTLE_CACHE_DIR", folder)
	return path, func() {
		_ = os.Unsetenv("TRESTLE_CACHE_DIR")
		_ = os.RemoveAll(folder)
	}
}
