package marshal

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	// Stored holds, by hash, the contents that state has kept.
	Stored map[string]string
	// Used holds, by hash, the contents that have been translated.
	Used map[string]string

	sources map[string]resource.PropertyValue
	// binaries holds the contents that are not UTF-8, by the texts that may stand for them in JSON.
	binaries map[string]string
}

// NewAssets returns an Assets that knows nothing.
func NewAssets() *Assets {
	return &Assets{
		Stored: map[string]string{}, Used: map[string]string{},
		sources: map[string]resource.PropertyValue{}, binaries: map[string]string{},
	}
}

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
	write, err := contentsOf(v, cmp.Or(how.Format, archive.ZIPArchive))
	if err != nil {
		return "", false, err
	}
	hash := Hash(v)
	switch {
	case how.Kind == info.FileAsset || how.Kind == info.FileArchive:
		text, err = assetFile(hash, write)
	case write != nil:
		var contents bytes.Buffer
		err = write(&contents)
		text = contents.String()
		a.Used[hash] = text
	default:
		if text, known = a.Stored[hash]; !known {
			return "", false, nil
		}
		a.Used[hash] = text
	}
	normal := cty.NormalizeString(text)
	a.sources[normal] = v
	if !utf8.ValidString(text) {
		a.binaries[cty.NormalizeString(ValidText(text))] = text
		if normal != text {
			err = cmp.Or(err, errors.New("the provider takes these contents as text, and Terraform's Unicode normalisation would damage them"))
		}
	}
	return text, true, err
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

// assetFile returns the path for a hash, and puts the contents there if they are given and not there yet.
func assetFile(hash string, write func(io.Writer) error) (string, error) {
	if _, err := hex.DecodeString(hash); err != nil {
		return "", errors.New("the asset's hash is not hexadecimal")
	}
	path := filepath.Join(os.TempDir(), "pulumi-asset-"+hash)
	if existing, err := os.Stat(path); write == nil || err == nil && existing.Size() > 0 {
		return path, nil
	}
	// Parallel operations may share an asset, so the file appears whole or not at all.
	file, err := os.CreateTemp("", "pulumi-partial-asset-")
	if err != nil {
		return "", err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("writing the asset: %w", err), os.Remove(file.Name()))
	}
	return path, nil
}
