package server_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	fwdiag "github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// fileOf returns the YAML for an asset with some contents.
func fileOf(t *testing.T, contents string) string {
	path := filepath.Join(t.TempDir(), "contents")
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	return "!file " + strconv.Quote(path)
}

func randomBytes(seed byte) string {
	data := make([]byte, 50_000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

// noteTaker records the exact note of each create, update and delete.
type noteTaker struct {
	thing
	notes *[]string
}

func (r noteTaker) take(ctx context.Context, from func(context.Context, path.Path, any) fwdiag.Diagnostics) {
	var note string
	require.Empty(r.t, from(ctx, path.Root("note"), &note))
	*r.notes = append(*r.notes, note)
}

func (r noteTaker) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.take(ctx, req.Plan.GetAttribute)
	r.thing.Create(ctx, req, resp)
}

func (r noteTaker) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.take(ctx, req.Config.GetAttribute)
	r.thing.Update(ctx, req, resp)
}

func (r noteTaker) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.take(ctx, req.State.GetAttribute)
	r.thing.Delete(ctx, req, resp)
}

func TestContentsReachAFrameworkProviderByteForByte(t *testing.T) {
	each(t, map[string][2]string{
		"random bytes":             {randomBytes(1), randomBytes(2)},
		"text that is not in NFC":  {"cafe\u0301", "the\u0301"},
		"text, and then not UTF-8": {"plain", "\xffe\u0301"},
	}, func(t *testing.T, contents [2]string) {
		var notes []string
		c := newCloud(t)
		p := c.frameworkProvider(noteTaker{c.frameworkResource(frameworkThing()), &notes})
		p.Resources[thingName].Fields = overrides{"note": {Asset: &info.AssetTranslation{Kind: info.BytesAsset}}}
		r := declare(t, p)
		for _, text := range contents {
			program := "{note: " + fileOf(t, text) + "}"
			require.Empty(t, r.Up(program).Diff(program))
			require.Empty(t, r.Refresh())
			require.Empty(t, r.Diff(program))
		}
		require.NoError(t, r.Destroy())
		require.Equal(t, []string{contents[0], contents[1], contents[1]}, notes)
	})
}

func TestContentsThatTheSDKWouldChange(t *testing.T) {
	c := newCloud(t)
	for _, p := range []*info.Provider{c.sdk(sdkThing()), overProtocol(c.sdkResource(sdkThing()))} {
		p.Resources[thingName].Fields = overrides{"note": {Asset: &info.AssetTranslation{Kind: info.BytesAsset}}}
		r := declare(t, p)
		c.calls = nil
		err := r.TryUp("{note: " + fileOf(t, randomBytes(1)) + "}")
		require.ErrorContains(t, err, "note: this provider is built on Terraform's SDKv2")
		require.ErrorContains(t, err, "use a property of this resource that takes a file's path or base64 text")
		require.Empty(t, c.calls)

		program := "{note: " + fileOf(t, "cafe\u0301") + "}"
		r.Up(program)
		requireWarning(t, r.Engine, "changes some bytes of this text")
		require.Empty(t, r.Diff(program))
		require.Empty(t, r.Take(diag.Warning))
	}
}

func TestOneArchiveInTwoFormats(t *testing.T) {
	eachForBoth(t, map[string]info.AssetTranslationKind{"files": info.FileArchive, "contents": info.BytesArchive},
		func(t *testing.T, c *cloud, p *info.Provider, kind info.AssetTranslationKind) {
			t.Setenv("TMPDIR", t.TempDir())
			p.Resources[thingName].Fields = overrides{
				"name":        {Asset: &info.AssetTranslation{Kind: kind, Format: archive.TarGZIPArchive}},
				"note":        {Asset: &info.AssetTranslation{Kind: kind}},
				"name_prefix": {Asset: &info.AssetTranslation{Kind: kind, Format: archive.JARArchive}},
			}
			const program = "{name: !archive one, note: !archive one, namePrefix: !archive one}"
			r := declare(t, p).Up(program)
			created := c.config
			require.Empty(t, r.Diff(program))
			require.NoError(t, r.Destroy())
			for _, name := range []string{"name", "note", "name_prefix"} {
				require.Equal(t, c.member(created, name), c.member(c.prior, name))
			}
			if kind == info.FileArchive {
				_, err := gzip.NewReader(bytes.NewReader(c.file(created, "name")))
				require.NoError(t, err)
				for _, name := range []string{"note", "name_prefix"} {
					_, err = zip.NewReader(bytes.NewReader(c.file(created, name)), int64(len(c.file(created, name))))
					require.NoError(t, err)
				}
			}
		})
}

// path returns an attribute of an object's JSON that is a path.
func (c *cloud) path(object, name string) string {
	path, err := strconv.Unquote(c.member(object, name))
	require.NoError(c.t, err)
	return path
}

func (c *cloud) file(object, name string) []byte {
	data, err := os.ReadFile(c.path(object, name))
	require.NoError(c.t, err)
	return data
}

func TestASecretAssetsFileDoesNotOutliveTheRun(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		t.Setenv("TMPDIR", t.TempDir())
		file := &info.Schema{Asset: &info.AssetTranslation{Kind: info.FileAsset}}
		p.Resources[thingName].Fields = overrides{"password": file, "note": file}
		r := declare(t, p).Up("{password: !asset hush, note: !asset plain}")
		require.Equal(t, "hush", string(c.file(c.config, "password")))
		_, err := r.Server.Cancel(t.Context(), nil)
		require.NoError(t, err)
		require.NoFileExists(t, c.path(c.config, "password"))
		require.FileExists(t, c.path(c.config, "note"))
	})
}

func TestAFileLeftAtAnAssetsPathIsNotTrusted(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		t.Setenv("TMPDIR", t.TempDir())
		p.Resources[thingName].Fields = overrides{"note": {Asset: &info.AssetTranslation{Kind: info.FileAsset}}}
		declare(t, p).Up("{note: !asset whole}")
		require.NoError(t, os.Truncate(c.path(c.config, "note"), 2))
		declare(t, p).Up("{note: !asset whole}")
		require.Equal(t, "whole", string(c.file(c.config, "note")))
	})
}
