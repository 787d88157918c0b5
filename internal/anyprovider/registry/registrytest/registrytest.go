// Package registrytest serves a provider registry and a network mirror on loopback.
package registrytest

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/dirhash"
)

// Platform is the only one that packages are published for.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Server is a registry, and a mirror of the same packages under any host name.
type Server struct {
	// Host is the registry's part of a provider address.
	Host string
	// MirrorURL is the url of a network_mirror block.
	MirrorURL string
	// CertFile makes another process trust the server, as its SSL_CERT_FILE.
	CertFile string
	// Transport trusts the server, and connects to nothing else.
	Transport http.RoundTripper
	// Key signs what is published next, under KeyConfig.
	Key       *openpgp.Entity
	KeyConfig *packet.Config
	// OtherChecksums are further lines in the list of checksums of what is published next.
	OtherChecksums string

	t      testing.TB
	server *httptest.Server

	mu        sync.Mutex
	documents map[string][]byte
	versions  map[string][]string
	requests  []string
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Release holds the URL paths of what was published for one version.
type Release struct {
	Description, Checksums, Signature, Archive, MirrorEntry string
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, versions: map[string][]string{}, documents: map[string][]byte{}}
	s.put("/.well-known/terraform.json", object{"providers.v1": "/v1/providers/"})
	s.UseNewKey(packet.Config{})

	s.server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.server.StartTLS()
	t.Cleanup(s.Close)
	s.Host, s.MirrorURL = s.server.Listener.Addr().String(), s.server.URL+"/mirror/"

	s.CertFile = filepath.Join(t.TempDir(), "registry.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw})
	require.NoError(t, os.WriteFile(s.CertFile, certificate, 0o600))

	transport := s.server.Client().Transport.(*http.Transport)
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != s.Host {
			t.Errorf("the test tried to connect to %s", address)
			return nil, fmt.Errorf("%s is not the test's server", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	s.Transport = transport
	return s
}

// Close takes the server offline.
func (s *Server) Close() { s.server.Close() }

// UseNewKey replaces the signing key.
func (s *Server) UseNewKey(config packet.Config) {
	config.Algorithm = packet.PubKeyAlgoEdDSA
	key, err := openpgp.NewEntity("Test registry", "", "", &config)
	require.NoError(s.t, err)
	s.Key, s.KeyConfig = key, &config
}

type object = map[string]any

// Publish signs and serves a zip archive as a version of provider, which is namespace/type.
func (s *Server) Publish(provider, version string, archive []byte) Release {
	s.mu.Lock()
	defer s.mu.Unlock()
	filename := ArchiveName(path.Base(provider), version)
	files := path.Join("/files", provider, version)
	r := Release{
		Description: path.Join("/v1/providers", provider, version, "download", runtime.GOOS, runtime.GOARCH),
		Checksums:   files + "/SHA256SUMS",
		Signature:   files + "/SHA256SUMS.sig",
		Archive:     files + "/" + filename,
		MirrorEntry: path.Join("/mirror", provider, version+".json"),
	}
	checksum := fmt.Sprintf("%x", sha256.Sum256(archive))
	checksums := checksum + "  " + filename + "\n" + s.OtherChecksums
	var signature bytes.Buffer
	require.NoError(s.t, openpgp.DetachSign(&signature, s.Key, strings.NewReader(checksums), s.KeyConfig))

	s.documents[r.Archive], s.documents[r.Checksums], s.documents[r.Signature] = archive, []byte(checksums), signature.Bytes()
	s.put(r.Description, object{
		"protocols": []string{"5.0"}, "os": runtime.GOOS, "arch": runtime.GOARCH, "filename": filename, "shasum": checksum,
		"download_url": r.Archive, "shasums_url": r.Checksums, "shasums_signature_url": r.Signature,
		"signing_keys": s.SigningKeys(),
	})
	s.put(r.MirrorEntry, object{"archives": object{Platform: object{"url": r.Archive, "hashes": []string{s.hash(archive)}}}})

	s.versions[provider] = append(s.versions[provider], version)
	listed, mirrored := []object{}, object{}
	for _, v := range s.versions[provider] {
		platforms := []object{{"os": runtime.GOOS, "arch": runtime.GOARCH}}
		listed = append(listed, object{"version": v, "protocols": []string{"5.0"}, "platforms": platforms})
		mirrored[v] = object{}
	}
	s.put(path.Join("/v1/providers", provider, "versions"), object{"versions": listed})
	s.put(path.Join("/mirror", provider, "index.json"), object{"versions": mirrored})
	return r
}

// SigningKeys is the current key, as a release's description gives it.
func (s *Server) SigningKeys() map[string]any {
	var key bytes.Buffer
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	require.NoError(s.t, err)
	require.NoError(s.t, s.Key.Serialize(armored))
	require.NoError(s.t, armored.Close())
	return object{"gpg_public_keys": []object{{"key_id": s.Key.PrimaryKey.KeyIdString(), "ascii_armor": key.String()}}}
}

// Trusting returns a transport for another process, from a server's CertFile.
func Trusting(certFile string) (http.RoundTripper, error) {
	certificate, err := os.ReadFile(certFile)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}, err
}

// hash is what `tofu providers mirror` lists, or the archive's own checksum if it cannot be read.
func (s *Server) hash(archive []byte) string {
	file := filepath.Join(s.t.TempDir(), "package.zip")
	require.NoError(s.t, os.WriteFile(file, archive, 0o600))
	if hash, err := dirhash.HashZip(file, dirhash.Hash1); err == nil {
		return hash
	}
	return fmt.Sprintf("zh:%x", sha256.Sum256(archive))
}

func (s *Server) put(path string, document object) {
	data, err := json.Marshal(document)
	require.NoError(s.t, err)
	s.documents[path] = data
}

// Edit changes the document at a URL path. A nil result removes it.
func (s *Server) Edit(path string, edit func([]byte) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	require.Contains(s.t, s.documents, path)
	s.documents[path] = edit(s.documents[path])
}

// Intercept shows every request to a handler first, which reports whether it has answered.
func (s *Server) Intercept(handler func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = handler
}

// Requests returns the URL paths asked for so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if mirrored, ok := strings.CutPrefix(name, "/mirror/"); ok {
		_, withoutHost, _ := strings.Cut(mirrored, "/")
		name = "/mirror/" + withoutHost
	}
	s.mu.Lock()
	s.requests = append(s.requests, r.URL.Path)
	document, intercept := s.documents[name], s.intercept
	s.mu.Unlock()
	switch {
	case intercept != nil && intercept(w, r):
	case document == nil:
		http.NotFound(w, r)
	default:
		if !strings.HasPrefix(name, "/files/") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(document)))
		_, _ = w.Write(document)
	}
}

// ArchiveName is the name of a package in a registry or a packed mirror.
func ArchiveName(providerType, version string) string {
	return fmt.Sprintf("terraform-provider-%s_%s_%s.zip", providerType, version, Platform)
}

// Zip packs executable files, by name.
func Zip(t testing.TB, files map[string]string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name}
		header.SetMode(0o755)
		file, err := writer.CreateHeader(header)
		require.NoError(t, err)
		_, err = io.WriteString(file, files[name])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return archive.Bytes()
}
