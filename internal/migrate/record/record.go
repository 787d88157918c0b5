// Package record keeps what Terraform knew of an adopted estate and a Pulumi stack has no place for: its lineage, and
// each resource's address. Adoption writes the record into the project, and export reads it.
//
// It is a file because a stack loses a resource's outputs when it is replaced, and gives its configuration to a program
// in one environment variable, which thousands of addresses would not fit. It holds no value of any resource.
package record

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/textfile"
)

// Format is the version of the file's format.
const Format = 1

// Record describes the state that a stack was adopted from.
type Record struct {
	Format           int    `json:"format"`
	Lineage          string `json:"lineage"`
	Serial           uint64 `json:"serial"`
	TerraformVersion string `json:"terraformVersion"`
	// Providers are by ProviderKey.
	Providers map[string]Provider `json:"providers"`
	Resources []Resource          `json:"resources"`
	Outputs   map[string]Output   `json:"outputs"`
	// Unused holds the root module's resource blocks that have no instance, and its outputs that are null, as output.NAME.
	Unused []string `json:"unused,omitempty"`
}

// Provider is a provider's configuration.
type Provider struct {
	Address tfstate.Provider `json:"address"`
	// Name is what the Terraform configuration calls it, such as aws.standby.
	Name string `json:"name"`
	// InputsDigest tells whether its settings have been edited.
	InputsDigest string `json:"inputsDigest,omitempty"`
}

// Resource is an adopted object.
type Resource struct {
	// Name is the resource's in Pulumi.
	Name    string          `json:"name"`
	Address tfstate.Address `json:"address"`
	// IDDigest finds the resource again if it is renamed.
	IDDigest string `json:"idDigest"`
	// Provider, which is a ProviderKey, InputsDigest and SecretInputs tell whether the resource has been edited.
	Provider            string                 `json:"provider"`
	InputsDigest        string                 `json:"inputsDigest"`
	SecretInputs        []resource.PropertyKey `json:"secretInputs,omitempty"`
	Dependencies        []string               `json:"dependencies,omitempty"`
	Sensitive           []tfstate.Path         `json:"sensitive,omitempty"`
	CreateBeforeDestroy bool                   `json:"createBeforeDestroy,omitempty"`
}

// Output is an output of the root module.
type Output struct {
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
	// Secret says that the stack's output was secret, as it may be without being Sensitive.
	Secret bool `json:"secret,omitempty"`
}

// IDDigest returns what a Resource keeps of its Pulumi ID.
func IDDigest(id resource.ID) string { return digest([]byte(id)) }

// InputsDigest returns what a Resource keeps of its inputs. It leaves out secrets, which could be guessed from it.
func InputsDigest(inputs resource.PropertyMap) string {
	plain := resource.PropertyMap{}
	for key, input := range inputs {
		if !input.ContainsSecrets() && !input.IsNull() && !resource.IsInternalPropertyKey(key) {
			plain[key] = input
		}
	}
	text, _ := json.Marshal(plain.Mappable()) // a stack stores them as JSON
	return digest(text)
}

// SecretInputs returns the names of the inputs that InputsDigest leaves out.
func SecretInputs(inputs resource.PropertyMap) []resource.PropertyKey {
	return slices.DeleteFunc(inputs.StableKeys(), func(key resource.PropertyKey) bool {
		return !inputs[key].ContainsSecrets() || resource.IsInternalPropertyKey(key)
	})
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// DefaultProvider is the name that ProviderKey gives a package's default provider, whose own has a version in it.
const DefaultProvider = "default"

// ProviderKey returns a provider's package and name, as in aws/default.
func ProviderKey(urn resource.URN) string {
	name := urn.Name()
	if strings.HasPrefix(name, DefaultProvider+"_") {
		name = DefaultProvider
	}
	return urn.Type().Name().String() + "/" + name
}

// FileName returns the name of a stack's record, which is kept beside Pulumi.yaml.
func FileName(stack string) string { return "trestle." + stack + ".json" }

// Bytes returns the text of the record's file, which has a line for each resource.
func (r *Record) Bytes() ([]byte, error) {
	lines := make([]string, len(r.Resources))
	for i, adopted := range r.Resources {
		line, err := json.Marshal(adopted)
		if err != nil {
			return nil, err
		}
		lines[i] = "\n    " + string(line)
	}
	rest := *r
	rest.Resources = nil
	text, err := json.MarshalIndent(rest, "", "  ")
	return []byte(strings.Replace(string(text), `"resources": null`, `"resources": [`+strings.Join(lines, ",")+"\n  ]", 1) + "\n"), err
}

// Read reads a stack's record from the project's folder.
func Read(dir, stack string) (*Record, error) {
	path := filepath.Join(dir, FileName(stack))
	text, err := textfile.Read(path, tfstate.MaxBytes)
	if err != nil {
		return nil, err
	}
	var r Record
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.Format != Format {
		return nil, fmt.Errorf("%s has format %d, and this release reads only format %d", path, r.Format, Format)
	}
	return &r, nil
}
