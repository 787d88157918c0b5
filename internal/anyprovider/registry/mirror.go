package registry

import (
	"context"
	"maps"
	"net/url"
	"slices"

	svchost "github.com/hashicorp/terraform-svchost"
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
	return m.web.getJSON(ctx, at, host, into)
}

func (m networkMirror) versions(ctx context.Context) ([]version, error) {
	var index struct{ Versions map[string]struct{} }
	_, err := m.ask(ctx, &index, "index.json")
	return parseVersions(slices.Sorted(maps.Keys(index.Versions))), err
}

func (m networkMirror) fetch(ctx context.Context, v version, platform, spare string) (archive, error) {
	var index struct {
		Archives map[string]struct {
			URL    string
			Hashes []string
		}
	}
	from, err := m.ask(ctx, &index, v.String()+".json")
	if err != nil {
		return archive{}, err
	}
	listed, found := index.Archives[platform]
	if !found {
		return archive{}, errNotFound
	}
	at, err := link(from, "url", listed.URL)
	if err != nil {
		return archive{}, err
	}
	fetched := archive{path: spare, trust: "checksum verified", expected: listed.Hashes}
	if len(listed.Hashes) == 0 {
		fetched.trust = notVerified
	}
	return fetched, m.web.download(ctx, at, spare)
}
