package tfgen_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/trestle-iac/trestle/pkg/compat/pf/tfgen"
	"github.com/trestle-iac/trestle/testprovider"
)

func ExampleMainWithMuxer() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	os.Args = []string{"pulumi-tfgen-testprovider", "schema", "--quiet", "--out", folder}

	// This line is the whole of the generator's main function.
	tfgen.MainWithMuxer("testprovider", testprovider.Info())

	written, err := os.Stat(filepath.Join(folder, "schema.json"))
	if err != nil {
		panic(err)
	}
	fmt.Println(written.Name())
	// Output: schema.json
}
