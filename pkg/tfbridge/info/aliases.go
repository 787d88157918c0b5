package info

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/metadata"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Metadata is a package's bridge-metadata.json, which tfgen keeps up to date beside the schema.
type Metadata struct {
	metadataFile
}

// metadataFile is embedded under this name so that only Trestle can look inside.
type metadataFile = metadata.File

// NewProviderMetadata wraps the contents of bridge-metadata.json, which are empty for a new package.
func NewProviderMetadata(contents []byte) *Metadata { return &Metadata{metadata.New(contents)} }

// MustApplyAutoAliases is ApplyAutoAliases, and panics on an error.
func (p *Provider) MustApplyAutoAliases() {
	if err := p.ApplyAutoAliases(); err != nil {
		panic(err)
	}
}

// ApplyAutoAliases holds the package to the history in MetadataInfo. Within a major version, no computed token moves
// and no list changes between flattened and plain; a resource or data source that the author moves leaves a deprecated
// copy. At a new major version all may change. A resource's former tokens are its Aliases for good.
//
// Call it after ComputeTokens and any renames. It builds no schema.
func (p *Provider) ApplyAutoAliases() error {
	if p.MetadataInfo == nil {
		return errors.New("ApplyAutoAliases needs MetadataInfo; set it with NewProviderMetadata")
	}
	var version semver.Version
	if p.Version != "" {
		var err error
		if version, err = semver.ParseTolerant(p.Version); err != nil {
			return fmt.Errorf("ApplyAutoAliases needs a semantic Version, not %q: %w", p.Version, err)
		}
	}
	history, err := metadata.Open(p.MetadataInfo, version.Major)
	if err != nil {
		return err
	}

	members := p.members()
	pinned := map[memberID]string{}
	for _, m := range members {
		if record := history.Find(metadata.SectionOf(m.category), m.name); record != nil && history.Binds(record.MajorVersion) {
			pinned[m.memberID] = record.Current
		}
	}
	p.separate(members, pinned)

	taken := make(map[string]bool, len(members))
	for _, m := range members {
		taken[tokenname.Key(*m.token)] = true
	}
	members = slices.DeleteFunc(members, func(m member) bool { return legacy.RealName(p.P, m.category, m.name) != m.name })
	live := make(map[string]bool, len(members))
	for _, m := range members {
		live[*m.token] = true
	}
	for _, m := range members {
		for _, past := range history.Advance(metadata.SectionOf(m.category), m.name, *m.token) {
			// An alias of a token that is now another resource's would take over that resource's state.
			if m.category == tfshim.Resources && !live[past.Name] {
				p.Resources[m.name].addAlias(past.Name)
			}
			key := tokenname.Key(past.Name)
			if past.InCodegen && !taken[key] && (m.category == tfshim.Resources || m.category == tfshim.DataSources) {
				taken[key] = true
				_, oldModule, _ := tokenname.Split(past.Name)
				_, newModule, _ := tokenname.Split(*m.token)
				p.keepLegacy(m.memberID, past.Name, deprecation(past.Name, *m.token, oldModule, newModule))
			}
		}
	}
	return nil
}
