package schemagen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// scope is the kind of thing that a field belongs to.
type scope uint8

const (
	inResource scope = iota
	inFunction
	inConfig
)

// checkPlacement reports each override below a root that fits its field's type, which package shape has checked, but
// cannot work where it stands.
func (o *owner) checkPlacement(root *shape.Shape, in scope) {
	var visit func(s *shape.Shape, path []string, settable bool)
	visit = func(s *shape.Shape, path []string, settable bool) {
		if err := misplaced(s, in, len(path) == 1, settable); err != nil {
			o.fail(site{path: path}, err)
		}
		if def := s.Info.Default; def != nil && def.Config != "" && o.settings.Member(resource.PropertyKey(def.Config)) == nil {
			o.fail(site{path: path}, fmt.Errorf("its Default.Config names %q, which is the Pulumi name of no setting", def.Config))
		}
		if cause := unheeded(s.Info); cause != "" {
			o.warn("%s: %s", o.where(site{path: path}), cause)
		}
		// Blocks without overrides may repeat very many times.
		if s.Info.Elem == nil && len(s.Info.Fields) == 0 {
			return
		}
		if s.Elem != nil {
			visit(s.Elem, path, settable)
		}
		for _, member := range s.Members {
			visit(member, append(slices.Clip(path), member.TerraformName), settable && member.IsConfigurable())
		}
	}
	visit(root, nil, true)
}

// checkUniqueNames warns of UniqueNameFields that name nothing. It is no error, since published packages have some.
func (o *owner) checkUniqueNames(r *shape.Resource) {
	for _, name := range r.Info.UniqueNameFields {
		if r.Root.TerraformMember(name) == nil && r.Root.Member(resource.PropertyKey(name)) == nil {
			o.warn("%s: its UniqueNameFields has %q, which is the name of no field", o.label, name)
		}
	}
}

func misplaced(s *shape.Shape, in scope, topLevel, settable bool) error {
	switch override := s.Info; {
	case override.ForcesProviderReplace != nil && (in != inConfig || !topLevel):
		return errors.New("ForcesProviderReplace works only on a top-level field of Config")
	case !settable && (override.Default != nil || override.Transform != nil || override.Asset != nil):
		return errors.New("only the provider sets this field, so it takes no Default, Transform or Asset")
	case override.Default != nil && override.Default.AutoNamed && in != inResource:
		return errors.New("only a resource can be auto-named")
	case override.Asset != nil && (override.Type != "" || len(override.AltTypes) > 0):
		return errors.New("its Asset decides its type, so it takes no Type or AltTypes")
	case override.Asset != nil && override.Asset.Format != 0 && !override.Asset.IsArchive():
		return errors.New("its Asset has a Format, which only an archive takes")
	case override.Secret != nil && !*override.Secret && s.WriteOnly:
		return errors.New("a write-only field is always secret, so its Secret cannot be false")
	case s.AuthorForcesNew() && (in != inResource || s.WriteOnly):
		return errors.New("ForceNew works only on a field that a resource stores; a setting takes ForcesProviderReplace")
	case s.IsConfigurable() && !s.IsInput() && s.Required && !s.HasDefault && override.Default == nil:
		return errors.New("the field is required, so it cannot be MarkAsComputedOnly without a Default")
	case override.Name == "id" && in == inResource && topLevel && (s.TerraformName != "id" || settable):
		return errors.New(`the Name "id" is that of Pulumi's own ID; use ComputeID to take the ID from this field`)
	}
	return nil
}

// unheeded explains an override that published packages have, and that has no effect. It returns "" for any other.
func unheeded(override *info.Schema) string {
	switch def := override.Default; {
	case override.ForceNew != nil && !*override.ForceNew:
		return "ForceNew is false, but a replacement that the provider asks for cannot be refused"
	case def != nil && (len(def.EnvVars) > 0 || def.Config != "") && (def.ComputeDefault != nil || def.From != nil):
		return "its Default has EnvVars or Config, so its ComputeDefault or From is never called"
	}
	return ""
}
