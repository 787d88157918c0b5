package marshal

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// Assets translates the assets and archives of one operation, and remembers both directions.
//
// The engine sends only an asset's hash to Diff, Read and Delete. A file's path follows from the hash. Contents do
// not, so those that the provider was last given are kept in state.
type Assets struct {
	// Stored holds the contents that state has kept, by hash. An archive that is no ZIP file has its extension too.
	Stored map[string]string
	// Used holds the contents that have been translated, by the same keys.
	Used map[string]string

	sources map[string]resource.PropertyValue
	// binaries holds the contents that are not UTF-8, by the texts that may stand for them in JSON.
	binaries map[string]string
	// exact holds the contents that cty changes by normalising them to Unicode NFC, by what it makes of them.
	exact map[string]string
	// paths holds where in the inputs each of those contents was found.
	paths map[string]resource.PropertyPath
}

// NewAssets returns an Assets that knows nothing.
func NewAssets() *Assets {
	return &Assets{
		Stored: map[string]string{}, Used: map[string]string{},
		sources: map[string]resource.PropertyValue{}, binaries: map[string]string{}, exact: map[string]string{},
		paths: map[string]resource.PropertyPath{},
	}
}

// Exact returns the contents that no cty string can hold, by the normalised text that stands for them in values.
func (a *Assets) Exact() map[string]string { return maps.Clone(a.exact) }

// PathOf returns the path of an input that has some of the Exact contents.
func (a *Assets) PathOf(contents string) resource.PropertyPath { return a.paths[contents] }

// Hash returns the hash of an asset or archive.
func Hash(v resource.PropertyValue) string {
	if v.IsAsset() {
		return v.AssetValue().Hash
	}
	return v.ArchiveValue().Hash
}

// Translate returns the string that the provider takes for an asset or archive. It is unknown if that is the
// contents, and they are neither given nor stored.
func (a *Assets) Translate(how info.AssetTranslation, v resource.PropertyValue) (text string, known bool, err error) {
	return a.translate(how, v, false)
}

// extensions tell apart the formats of one archive, which all have the same hash.
var extensions = map[archive.Format]string{
	archive.ZIPArchive: ".zip", archive.TarArchive: ".tar", archive.TarGZIPArchive: ".tar.gz", archive.JARArchive: ".jar",
}

func (a *Assets) translate(how info.AssetTranslation, v resource.PropertyValue, secret bool) (text string, known bool, err error) {
	format := cmp.Or(how.Format, archive.ZIPArchive)
	write, err := contentsOf(v, format)
	if err != nil {
		return "", false, err
	}
	hash, extension := Hash(v), ""
	if v.IsArchive() {
		extension = extensions[format]
	}
	if how.Kind == info.FileAsset || how.Kind == info.FileArchive {
		text, err = assetFiles.provide(hash, extension, write, secret)
		a.sources[cty.NormalizeString(text)] = v
		return text, true, err
	}

	key := hash + strings.TrimSuffix(extension, extensions[archive.ZIPArchive])
	if write != nil {
		var contents bytes.Buffer
		err = write(&contents)
		text = contents.String()
	} else if text, known = a.recall(key, hash); !known {
		return "", false, nil
	}
	a.Used[key] = text
	normal := cty.NormalizeString(text)
	a.sources[normal] = v
	if delete(a.exact, normal); normal != text {
		a.exact[normal] = text
	}
	if !utf8.ValidString(text) {
		a.binaries[cty.NormalizeString(ValidText(text))] = text
	}
	return text, true, err
}

// recall finds contents that are not given. State from before the keys had extensions has them under the hash alone.
func (a *Assets) recall(key, hash string) (contents string, found bool) {
	if contents, found = a.Stored[key]; !found {
		contents, found = a.Used[key]
	}
	if !found {
		contents, found = a.Stored[hash]
	}
	return contents, found
}

// StandIn returns a text that takes an asset's contents through JSON, for Restore. JSON loses the bytes that are not
// UTF-8, so the hash tells apart contents that differ only in those.
func (a *Assets) StandIn(v resource.PropertyValue, contents string) string {
	if utf8.ValidString(contents) {
		return contents
	}
	standIn := cty.NormalizeString(ValidText(contents) + Hash(v))
	a.binaries[standIn] = contents
	return standIn
}

// Restore gives a state that has come through JSON its assets' exact contents again.
func (a *Assets) Restore(s *shape.Shape, v cty.Value) cty.Value {
	if len(a.binaries) == 0 || !s.Has(shape.Assets) || !values.Present(v) {
		return v
	}
	if s.Info.Asset == nil {
		return values.Rewrite(s, v, a.Restore)
	}
	if exact, found := a.binaries[v.AsString()]; found {
		return cty.StringVal(exact)
	}
	return v
}

// contentsOf returns a function that writes the contents, or nil if there is only a hash.
func contentsOf(v resource.PropertyValue, format archive.Format) (func(io.Writer) error, error) {
	if v.IsArchive() {
		source := v.ArchiveValue()
		if !source.HasContents() {
			return nil, nil
		}
		// A JAR is a ZIP file. Pulumi copies one, but makes none.
		if format == archive.JARArchive && !strings.HasSuffix(source.Path+source.URI, extensions[format]) {
			format = archive.ZIPArchive
		}
		return func(w io.Writer) error { return source.Archive(format, w) }, source.EnsureHash()
	}
	source := v.AssetValue()
	if !source.HasContents() {
		return nil, nil
	}
	return func(w io.Writer) error {
		blob, err := source.Read()
		if err != nil {
			return err
		}
		_, err = io.Copy(w, blob)
		return errors.Join(err, blob.Close())
	}, source.EnsureHash()
}
