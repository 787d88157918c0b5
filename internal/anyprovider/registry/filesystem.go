package registry

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// filesystemMirror is a folder in the packed layout, the unpacked one, or both. As in OpenTofu, the names in it may be
// in any letter case, and a version may lack its last numbers.
type filesystemMirror struct {
	*installer
	root string
}

// mirrored is one package in a filesystem mirror.
type mirrored struct {
	version  version
	platform string
	// path is that of a zip archive if packed is set, and otherwise of a folder.
	path   string
	packed bool
}

func (m filesystemMirror) String() string { return "the mirror " + m.root }

// folders returns the provider's folder under each spelling of its address.
func (m filesystemMirror) folders() ([]string, error) {
	folders := []string{m.root}
	for _, part := range strings.Split(providerDir("", m.provider), string(filepath.Separator)) {
		var inner []string
		for _, folder := range folders {
			entries, err := os.ReadDir(folder)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				isHost := folder == m.root && entry.Name() == m.provider.Hostname.String()
				if isHost || strings.EqualFold(entry.Name(), part) {
					inner = append(inner, filepath.Join(folder, entry.Name()))
				}
			}
		}
		folders = inner
	}
	return folders, nil
}

func (m filesystemMirror) packages() ([]mirrored, error) {
	folders, err := m.folders()
	var found []mirrored
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if rest, ok := strings.CutPrefix(strings.ToLower(entry.Name()), m.programName()+"_"); ok {
				rest, isZip := strings.CutSuffix(rest, ".zip")
				number, platform, _ := strings.Cut(rest, "_")
				if v, ok := parseVersion(number); ok && isZip {
					found = append(found, mirrored{v, platform, path, true})
				}
			} else if v, ok := parseVersion(entry.Name()); ok {
				for _, platform := range entryNames(path) {
					found = append(found, mirrored{v, platform, filepath.Join(path, platform), false})
				}
			}
		}
	}
	return found, err
}

// versions counts a version that has any platform, so that every machine resolves a constraint alike.
func (m filesystemMirror) versions(context.Context) ([]version, error) {
	packages, err := m.packages()
	list := make([]version, len(packages))
	for i, p := range packages {
		list[i] = p.version
	}
	return newestFirst(list), err
}

// list is versions for a folder that need not exist.
func (m filesystemMirror) list() []version {
	list, _ := m.versions(context.Background())
	return list
}

func (m filesystemMirror) find(v version, platform string, packed bool) (path string, found bool) {
	packages, _ := m.packages()
	for _, p := range packages {
		if p.version == v && p.platform == platform && p.packed == packed {
			return p.path, true
		}
	}
	return "", false
}

func (m filesystemMirror) fetch(_ context.Context, v version, platform, _ string) (archive, error) {
	path, found := m.find(v, platform, true)
	if !found {
		return archive{}, errNotFound
	}
	return archive{path: path, trust: "from " + m.String()}, nil
}

// unpackedIn returns the version's program, if the source is a filesystem mirror that has it unpacked.
func unpackedIn(s source, v version, platform string) (program string, found bool) {
	if m, local := s.(filesystemMirror); local {
		if folder, found := m.find(v, platform, false); found {
			return findProgram(folder, m.programName())
		}
	}
	return "", false
}

// hasLocalPackages reports whether the source can give the version for all the platforms with no network.
func hasLocalPackages(s source, v version, platforms []string) bool {
	m, local := s.(filesystemMirror)
	return local && !slices.ContainsFunc(platforms, func(platform string) bool {
		_, isUnpacked := unpackedIn(m, v, platform)
		_, isPacked := m.find(v, platform, true)
		return !isUnpacked && !isPacked
	})
}
