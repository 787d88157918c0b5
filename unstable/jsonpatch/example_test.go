package jsonpatch_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/jsonpatch"
)

func ExampleFromCloudFormation() {
	schema, err := jsonpatch.FromCloudFormation([]byte(`{
		"properties": {"Code": {"type": "object"}, "Handler": {"type": "string"}},
		"required": ["Code"],
		"writeOnlyProperties": ["/properties/Code"]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	patch, err := schema.Diff(
		[]byte(`{"Code": {"S3Key": "v1.zip"}, "Handler": "old"}`),
		[]byte(`{"Code": {"S3Key": "v1.zip"}, "Handler": "new"}`),
	)
	if err != nil {
		log.Fatal(err)
	}
	document, err := json.Marshal(patch)
	fmt.Println(string(document), err)
	// Output:
	// [{"op":"add","path":"/Code","value":{"S3Key":"v1.zip"}},{"op":"replace","path":"/Handler","value":"new"}] <nil>
}

func ExampleFromField() {
	schema := jsonpatch.FromField(&tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"id":      {Kind: tfshim.String, Computed: true},
		"comment": {Kind: tfshim.String, Optional: true},
		"seed":    {Kind: tfshim.Number, Optional: true, WriteOnly: true},
	}})
	patch, err := schema.Diff([]byte(`{"id": "a", "comment": "x", "seed": 1}`), []byte(`{"comment": null, "seed": 2}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, operation := range patch {
		fmt.Println(operation.Op, operation.Path)
	}
	// Output:
	// remove /comment
	// add /seed
}
