package docedit_test

import (
	"fmt"
	"log"

	"github.com/trestle-iac/trestle/pkg/tfbridge/docedit"
)

func ExampleSkipSectionByHeaderContent() {
	page := "# Bucket\n## Terraform Cloud\nNot for Pulumi.\n## Import\nBy name.\n"
	edited, err := docedit.SkipSectionByHeaderContent([]byte(page), func(heading string) bool { return heading == "Terraform Cloud" })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(edited))
	// Output:
	// # Bucket
	// ## Import
	// By name.
}
