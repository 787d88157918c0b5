// Command schemadiff compares two Pulumi schemas by what programs depend on: tokens, property names, types, required
// sets and secrecy. It prints one line for each difference, and exits with 1 if there are any.
//
//	go run ./test/switch/schemadiff OLD.json NEW.json
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const largestSchema = 1 << 30

func main() {
	if len(os.Args) != 3 {
		fail("usage: schemadiff OLD.json NEW.json")
	}
	before, after := load(os.Args[1]), load(os.Args[2])
	differences := compare(before, after)
	for _, difference := range differences {
		fmt.Println(difference)
	}
	fmt.Fprintf(os.Stderr, "%d differences in %d resources, %d functions and %d types\n",
		len(differences), len(before.Resources), len(before.Functions), len(before.Types))
	if len(differences) > 0 {
		os.Exit(1)
	}
}

func load(path string) *schema.PackageSpec {
	data, err := textfile.Read(path, largestSchema)
	if err != nil {
		fail(err.Error())
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(data, &spec); err != nil {
		fail(fmt.Sprintf("%s is not a Pulumi schema: %v", path, err))
	}
	if spec.Name == "" {
		fail(path + " is not a Pulumi schema: it has no name")
	}
	return &spec
}

func fail(message string) {
	fmt.Fprintln(os.Stderr, message)
	os.Exit(2)
}
