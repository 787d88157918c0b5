package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
)

// findAdopted gives adopted resources their old addresses. One is known by its type and name, which outlast a
// replacement, or else by its type and ID, which outlast a change of name or parent.
func (e *exporter) findAdopted() {
	type key struct{ kind, name, digest string }
	claimed := map[*record.Resource]bool{}
	for _, keyOf := range []func(kind, name, digest string) key{
		func(kind, name, digest string) key { return key{kind, name, digest} },
		func(kind, name, _ string) key { return key{kind: kind, name: name} },
		func(kind, _, digest string) key { return key{kind: kind, digest: digest} },
	} {
		records := map[key][]*record.Resource{}
		for i := range e.Record.Resources {
			if r := &e.Record.Resources[i]; !claimed[r] {
				k := keyOf(r.Address.Type, r.Name, r.IDDigest)
				records[k] = append(records[k], r)
			}
		}
		for _, o := range e.objects {
			k := keyOf(o.Address.Type, o.stored.URN.Name(), record.IDDigest(o.stored.ID))
			if found := records[k]; o.adopted == nil && len(found) == 1 && !claimed[found[0]] && (k.name != "" || o.hasOwnID()) {
				o.adopted, claimed[found[0]] = found[0], true
			}
		}
	}
	for _, o := range e.objects {
		if r := o.adopted; r != nil {
			o.Address, o.Sensitive, o.CreateBeforeDestroy = r.Address, r.Sensitive, r.CreateBeforeDestroy
			e.noteEdits(o)
		}
	}
	for i := range e.Record.Resources {
		if r := &e.Record.Resources[i]; !claimed[r] {
			e.Deleted = append(e.Deleted, r.Address.String())
		}
	}
}

// noteEdits lists an adopted resource as changed, if it has been edited in a way that the record can tell.
func (e *exporter) noteEdits(o *object) {
	r := o.adopted
	newSecrets := slices.DeleteFunc(record.SecretInputs(o.inputs), func(key resource.PropertyKey) bool { return slices.Contains(r.SecretInputs, key) })
	// Terraform shows what is not sensitive in its plans.
	if len(newSecrets) > 0 && o.shape != nil {
		for _, path := range o.secretPaths() {
			member := o.shape.Root.TerraformMember(path[0].(cty.GetAttrStep).Name)
			isRecorded := slices.ContainsFunc(r.Sensitive, func(other tfstate.Path) bool { return cty.Path(path).Equals(cty.Path(other)) })
			if slices.Contains(newSecrets, member.Name) && !isRecorded {
				o.Sensitive = append(slices.Clip(o.Sensitive), path)
			}
		}
	}
	switch {
	case r.Provider != "" && r.Provider != record.ProviderKey(o.provider.urn):
		e.Changed = append(e.Changed, fmt.Sprintf("%s, which now has the provider %s", r.Address, o.provider.Name))
	case len(newSecrets) > 0 || record.InputsDigest(o.inputs) != r.InputsDigest:
		e.Changed = append(e.Changed, r.Address.String())
	}
}

// hasOwnID reports whether the object's ID tells it from others. Some providers give every object the same.
func (o *object) hasOwnID() bool {
	return o.stored.ID != state.MissingID && o.stored.ID != state.SecretID && o.stored.ID != "none"
}

// addressNew gives each resource that was added in Pulumi an address in the root module, made from its name.
func (e *exporter) addressNew() {
	taken := names{}
	// The block of a deleted resource is still in the configuration.
	for _, r := range e.Record.Resources {
		taken[r.Address.Block()] = 1
	}
	for _, address := range e.Record.Unused {
		taken[address] = 1
	}
	for _, o := range e.objects {
		if o.adopted == nil {
			o.Address.Name = taken.free(o.Address.Type+".", strings.ToLower(wordStart.ReplaceAllString(o.stored.URN.Name(), "${1}_$2")))
			o.Sensitive = o.secretPaths()
			e.New = append(e.New, o.Address.String())
		}
	}
}

// names counts how often each name has been wanted.
type names map[string]int

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// free makes a Terraform name of any text, and numbers it if it is taken after the prefix.
func (taken names) free(prefix, text string) string {
	wanted := strings.Trim(notInName.ReplaceAllString(text, "_"), "_")
	if wanted == "" || wanted[0] <= '9' {
		wanted = "n" + wanted
	}
	name := wanted
	for taken[prefix+name] > 0 {
		taken[prefix+wanted]++
		name = fmt.Sprint(wanted, "_", taken[prefix+wanted])
	}
	taken[prefix+name] = 1
	return name
}

// secretPaths returns what Terraform holds sensitive in a new resource, given the configuration that HCL writes for it:
// what the schema marks, and each argument that comes from a sensitive variable. If the two differ, it plans an update.
func (o *object) secretPaths() (paths []tfstate.Path) {
	if o.shape == nil {
		for _, key := range o.outputs.StableKeys() {
			if o.outputs[key].ContainsSecrets() && !marshal.IsReserved(key) {
				paths = append(paths, tfstate.Path(cty.GetAttrPath(shape.SnakeCase(string(key)))))
			}
		}
		return paths
	}
	if attributes, err := ctyjson.Unmarshal(o.Attributes, o.shape.Root.Type); err == nil {
		paths = sensitivePaths(o.shape.Root, attributes, o.config(), nil)
	}
	return paths
}
