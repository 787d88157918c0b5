package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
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
	at := root.JoinPath(o.provider.Namespace, o.provider.Type).JoinPath(path...)
	return at, o.web.getJSON(ctx, at, o.provider.Hostname, into)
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

func (o origin) install(ctx context.Context, v version) (path string, err error) {
	var r release
	if r.from, err = o.ask(ctx, &r, v.String(), "download", runtime.GOOS, runtime.GOARCH); err != nil {
		return "", err
	}
	spoken := func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return major == "5" || major == "6"
	}
	if len(r.Protocols) > 0 && !slices.ContainsFunc(r.Protocols, spoken) {
		return "", fmt.Errorf("it speaks plugin protocol %q, and Trestle needs 5 or 6", r.Protocols)
	}
	return o.store(ctx, v, func(archive, dir string) (string, error) {
		trust, err := o.authenticate(ctx, &r)
		if err != nil {
			return "", err
		}
		at, err := link(r.from, "download_url", r.DownloadURL)
		if err != nil {
			return "", err
		}
		checksum, err := o.web.download(ctx, at, archive)
		if err != nil {
			return "", err
		}
		if !strings.EqualFold(checksum, r.Checksum) {
			return "", fmt.Errorf("the download has the checksum %s, but the registry lists %q", checksum, r.Checksum)
		}
		return trust, unpack(ctx, archive, dir, o.maxBytes)
	})
}

// authenticate checks that the release's checksum is in a list that one of its keys signed, and says who signed.
func (o origin) authenticate(ctx context.Context, r *release) (string, error) {
	checksums, err := o.fetchLinked(ctx, r, "shasums_url", r.ChecksumsURL)
	if err != nil {
		return "", err
	}
	if !listsChecksum(string(checksums), r.Checksum, r.Filename) {
		return "", fmt.Errorf("the list of checksums does not have %q for %q", r.Checksum, r.Filename)
	}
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
	return o.web.getBytes(ctx, at, "")
}

// listsChecksum reads the output of sha256sum, in which a star marks binary mode.
func listsChecksum(list, checksum, filename string) bool {
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == filename {
			return strings.EqualFold(fields[0], checksum)
		}
	}
	return false
}
