package registry

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
	"golang.org/x/mod/sumdb/dirhash"
)

// networkMirror speaks the provider network mirror protocol, which has hashes but no signatures.
type networkMirror struct {
	*installer
	web  *client
	root *url.URL
}

func (m networkMirror) String() string { return "the mirror " + display(m.root) }

func (m networkMirror) ask(ctx context.Context, into any, file string) (*url.URL, error) {
	host, err := svchost.ForComparison(svchost.ForDisplay(m.root.Host))
	if err != nil {
		// An IPv6 address cannot have credentials.
		host = ""
	}
	at := m.root.JoinPath(m.provider.Hostname.String(), m.provider.Namespace, m.provider.Type, file)
	return at, m.web.getJSON(ctx, at, host, into)
}

func (m networkMirror) versions(ctx context.Context) ([]version, error) {
	var index struct{ Versions map[string]struct{} }
	_, err := m.ask(ctx, &index, "index.json")
	return parseVersions(slices.Sorted(maps.Keys(index.Versions))), err
}

func (m networkMirror) install(ctx context.Context, v version) (string, error) {
	var index struct {
		Archives map[string]struct {
			URL    string
			Hashes []string
		}
	}
	from, err := m.ask(ctx, &index, v.String()+".json")
	if err != nil {
		return "", err
	}
	listed, found := index.Archives[platform]
	if !found {
		return "", errNotFound
	}
	at, err := link(from, "url", listed.URL)
	if err != nil {
		return "", err
	}
	return m.store(ctx, v, func(archive, dir string) (string, error) {
		checksum, err := m.web.download(ctx, at, archive)
		if err != nil {
			return "", err
		}
		if err := unpack(ctx, archive, dir, m.maxBytes); err != nil {
			return "", err
		}
		if len(listed.Hashes) == 0 {
			m.warn("%s is not verified: %s lists no checksum for it", m.provider, m)
			return "not verified", nil
		}
		return "checksum verified", checkHashes(listed.Hashes, checksum, dir)
	})
}

// checkHashes needs one hash to match: "zh:" is that of the archive, and "h1:" that of the files in it.
func checkHashes(hashes []string, archiveChecksum, dir string) error {
	if slices.Contains(hashes, "zh:"+archiveChecksum) {
		return nil
	}
	ofFiles, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err == nil && !slices.Contains(hashes, ofFiles) {
		err = fmt.Errorf("the download has the checksum %s, but the mirror lists %q", ofFiles, hashes)
	}
	return err
}

// filesystemMirror is a folder in the packed layout, the unpacked one, or both.
type filesystemMirror struct {
	*installer
	root string
}

func (m filesystemMirror) String() string { return "the mirror " + m.root }

func (m filesystemMirror) dir() string { return providerDir(m.root, m.provider) }

func (m filesystemMirror) archivePrefix() string { return programPrefix + m.provider.Type + "_" }

func (m filesystemMirror) archive(v version) string {
	return filepath.Join(m.dir(), m.archivePrefix()+v.String()+"_"+platform+".zip")
}

func (m filesystemMirror) unpacked(v version) (string, bool) {
	return findProgram(filepath.Join(m.dir(), v.String(), platform), programPrefix+m.provider.Type)
}

// list counts a version that has any platform, so that every machine resolves a constraint alike.
func (m filesystemMirror) list() []version {
	var names []string
	for _, name := range entryNames(m.dir()) {
		if rest, ok := strings.CutPrefix(name, m.archivePrefix()); ok && strings.HasSuffix(rest, ".zip") {
			number, _, _ := strings.Cut(rest, "_")
			names = append(names, number)
		} else if len(entryNames(filepath.Join(m.dir(), name))) > 0 {
			names = append(names, name)
		}
	}
	return parseVersions(names)
}

func (m filesystemMirror) versions(context.Context) ([]version, error) {
	if _, err := os.ReadDir(m.root); err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(m.dir()); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	return m.list(), nil
}

// install runs an unpacked provider where it is.
func (m filesystemMirror) install(ctx context.Context, v version) (string, error) {
	if path, found := m.unpacked(v); found {
		return path, nil
	}
	if !hasLocalPackage(m, v) {
		return "", errNotFound
	}
	return m.store(ctx, v, func(_, dir string) (string, error) {
		return "from " + m.String(), unpack(ctx, m.archive(v), dir, m.maxBytes)
	})
}

// hasLocalPackage reports whether the source can install the version with no network.
func hasLocalPackage(s source, v version) bool {
	m, local := s.(filesystemMirror)
	if !local {
		return false
	}
	_, found := m.unpacked(v)
	return found || len(existing(m.archive(v))) > 0
}
