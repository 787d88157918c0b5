package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
)

// origin is the registry that the provider's address names: the "direct" method.
type origin struct {
	*installer
	web *client
}

// release is a registry's description of one package.
type release struct {
	Protocols    []string `json:"protocols"`
	Filename     string   `json:"filename"`
	DownloadURL  string   `json:"download_url"`
	Checksum     string   `json:"shasum"`
	ChecksumsURL string   `json:"shasums_url"`
	SignatureURL string   `json:"shasums_signature_url"`
	SigningKeys  struct {
		Keys []struct {
			Armor string `json:"ascii_armor"`
		} `json:"gpg_public_keys"`
	} `json:"signing_keys"`

	// from is the description's own address.
	from *url.URL
}

func (o origin) String() string { return "the registry " + o.provider.Hostname.ForDisplay() }

func (o origin) ask(ctx context.Context, into any, path ...string) (*url.URL, error) {
	root, err := o.web.discover(ctx, o.provider.Hostname)
	if err != nil {
		return nil, err
	}
	return o.web.getJSON(ctx, root.JoinPath(o.provider.Namespace, o.provider.Type).JoinPath(path...), o.provider.Hostname, into)
}

func (o origin) versions(ctx context.Context) ([]version, error) {
	var index struct {
		Versions []struct{ Version string }
		Warnings []string
	}
	if _, err := o.ask(ctx, &index, "versions"); err != nil {
		return nil, err
	}
	for _, warning := range index.Warnings {
		o.warn("From %s: %q", o, warning)
	}
	names := make([]string, len(index.Versions))
	for i, listed := range index.Versions {
		names[i] = listed.Version
	}
	return parseVersions(names), nil
}

func (o origin) fetch(ctx context.Context, v version, platform, spare string) (archive, error) {
	var r release
	var err error
	system, architecture, _ := strings.Cut(platform, "_")
	if r.from, err = o.ask(ctx, &r, v.String(), "download", system, architecture); err != nil {
		return archive{}, err
	}
	spoken := func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return major == "5" || major == "6"
	}
	if len(r.Protocols) > 0 && !slices.ContainsFunc(r.Protocols, spoken) {
		return archive{}, fmt.Errorf("it speaks plugin protocol %q, and Trestle needs 5 or 6", r.Protocols)
	}
	list, err := o.fetchLinked(ctx, &r, "shasums_url", r.ChecksumsURL)
	if err != nil {
		return archive{}, err
	}
	hashes, expected := archiveHashes(string(list)), "zh:"+strings.ToLower(r.Checksum)
	if hashes[r.Filename] != expected {
		return archive{}, fmt.Errorf("the list of checksums does not have %q for %q", r.Checksum, r.Filename)
	}
	trust, err := o.authenticate(ctx, &r, list)
	if err != nil {
		return archive{}, err
	}
	at, err := link(r.from, "download_url", r.DownloadURL)
	if err != nil {
		return archive{}, err
	}
	fetched := archive{path: spare, trust: trust, expected: []string{expected}, release: slices.Collect(maps.Values(hashes))}
	return fetched, o.web.download(ctx, at, spare)
}

// authenticate checks that one of the release's keys signed its list of checksums, and says who signed.
func (o origin) authenticate(ctx context.Context, r *release, checksums []byte) (string, error) {
	if len(r.SigningKeys.Keys) == 0 {
		// OpenTofu's registry lacks the keys of many providers, and tofu installs those all the same.
		if o.provider.Hostname == defaultHost && os.Getenv("OPENTOFU_ENFORCE_GPG_VALIDATION") != "true" {
			o.warn("%s is not signed: the registry has no key for it, so only its checksum is checked. "+
				"Set OPENTOFU_ENFORCE_GPG_VALIDATION=true to refuse such providers", o.provider)
			return "checksum verified; not signed", nil
		}
		return "", errors.New("the registry gives no key to check the signature with")
	}
	signature, err := o.fetchLinked(ctx, r, "shasums_signature_url", r.SignatureURL)
	if err != nil {
		return "", err
	}
	var ring openpgp.EntityList
	var unreadable error
	for _, key := range r.SigningKeys.Keys {
		entities, err := openpgp.ReadArmoredKeyRing(strings.NewReader(key.Armor))
		ring, unreadable = append(ring, entities...), errors.Join(unreadable, err)
	}
	signer, err := openpgp.CheckDetachedSignature(ring, bytes.NewReader(checksums), bytes.NewReader(signature), nil)
	// Releases outlive their keys. Expiry is reported only for a signature that is otherwise good.
	expired := errors.Is(err, pgperrors.ErrKeyExpired) || errors.Is(err, pgperrors.ErrSignatureExpired)
	switch {
	case err == nil:
		return "signed by key " + signer.PrimaryKey.KeyIdString(), nil
	case expired && signer != nil && os.Getenv("OPENTOFU_ENFORCE_GPG_EXPIRATION") != "true":
		o.warn("The key that signed %s has expired. Set OPENTOFU_ENFORCE_GPG_EXPIRATION=true to refuse such providers", o.provider)
		return "signed by key " + signer.PrimaryKey.KeyIdString() + ", which has expired", nil
	}
	return "", fmt.Errorf("the signature of the checksums is not valid: %w", errors.Join(err, unreadable))
}

func (o origin) fetchLinked(ctx context.Context, r *release, field, reference string) ([]byte, error) {
	at, err := link(r.from, field, reference)
	if err != nil {
		return nil, err
	}
	data, _, err := o.web.getBytes(ctx, at, anonymous)
	return data, err
}

// archiveHashes gives the "zh:" hash of each file in the output of sha256sum, where a star marks binary mode.
func archiveHashes(list string) map[string]string {
	hashes := map[string]string{}
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) == 2 {
			hashes[strings.TrimPrefix(fields[1], "*")] = "zh:" + strings.ToLower(fields[0])
		}
	}
	return hashes
}
