package registry

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/disco"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const (
	maxDocumentBytes = 16 << 20
	maxRedirects     = 10
	stallTimeout     = time.Minute
	progressInterval = 2 * time.Second
)

// unreachableError is a failure of the network or of a server, which says nothing about what the server has.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// client speaks HTTP to registries and mirrors.
type client struct {
	in    *installer
	http  *http.Client
	disco *disco.Disco
}

func newClient(in *installer, config *cliConfig) *client {
	retrying := retryablehttp.NewClient()
	retrying.Logger = nil
	retrying.RetryMax, retrying.RetryWaitMin = 2, 100*time.Millisecond
	retrying.Backoff = retryablehttp.LinearJitterBackoff
	retrying.RetryWaitMax = 2 * retrying.RetryWaitMin
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient = &http.Client{
		Transport:     in.transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c := &client{in: in, http: retrying.StandardClient(), disco: disco.NewWithCredentialsSource(config.credentials())}
	c.http.CheckRedirect = checkRedirect
	for host, services := range config.services {
		c.disco.ForceHostServices(host, services)
	}
	return c
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("refused a redirect away from https")
	}
	if next.URL.Host != earlier[0].URL.Host {
		next.Header.Del("Authorization")
	}
	return nil
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// discover returns the root of a host's provider API.
func (c *client) discover(ctx context.Context, host svchost.Hostname) (*url.URL, error) {
	// The library takes no context, and does not tell a server's failure from its refusal.
	down := false
	c.disco.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		response, err := c.http.Transport.RoundTrip(request.WithContext(ctx))
		down = err != nil || isOutage(response.StatusCode)
		return response, err
	})
	root, err := c.disco.DiscoverServiceURL(host, "providers.v1")
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && down:
		return nil, unreachableError{err}
	}
	return root, err
}

func isOutage(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("%d %s", int(e), http.StatusText(int(e))) }

// get hands a response to read. It sends the credentials of the host named, if one is.
func (c *client) get(ctx context.Context, at *url.URL, host svchost.Hostname, read func(io.Reader, int64) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() {
		cancel(unreachableError{fmt.Errorf("nothing arrived for %s", stallTimeout)})
	})
	defer stall.Stop()

	response, err := c.send(ctx, at, host)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		switch status := statusError(response.StatusCode); {
		case status == http.StatusOK:
			alive := writerFunc(func(int) { stall.Reset(stallTimeout) })
			err = read(io.TeeReader(response.Body, alive), response.ContentLength)
		case isOutage(response.StatusCode):
			err = unreachableError{status}
		case host != "" && (status == http.StatusUnauthorized || status == http.StatusForbidden):
			err = fmt.Errorf("%w; check the credentials for %s in the CLI config or a TF_TOKEN_ variable", status, host)
		default:
			err = status
		}
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%s: %w", display(at), err)
}

func (c *client) send(ctx context.Context, at *url.URL, host svchost.Hostname) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, errors.New("not a valid address")
	}
	request.Header.Set("User-Agent", "Trestle")
	if host != "" {
		credentials, err := c.disco.CredentialsForHost(host)
		if err != nil {
			return nil, fmt.Errorf("getting the credentials for %s: %w", host, err)
		}
		if credentials != nil {
			credentials.PrepareRequest(request)
		}
	}
	response, err := c.http.Do(request)
	// A url.Error shows the whole address, whose query may hold a signature.
	if withAddress := (*url.Error)(nil); errors.As(err, &withAddress) {
		return nil, unreachableError{withAddress.Err}
	}
	return response, err
}

// display leaves out the parts of an address that may be secret.
func display(at *url.URL) string {
	return (&url.URL{Scheme: at.Scheme, Host: at.Host, Path: at.Path}).String()
}

func (c *client) getBytes(ctx context.Context, at *url.URL, host svchost.Hostname) (data []byte, err error) {
	err = c.get(ctx, at, host, func(body io.Reader, _ int64) error {
		data, err = io.ReadAll(io.LimitReader(body, maxDocumentBytes+1))
		if len(data) > maxDocumentBytes {
			return tooLarge(maxDocumentBytes)
		}
		return err
	})
	return data, err
}

// getJSON returns errNotFound for a 404.
func (c *client) getJSON(ctx context.Context, at *url.URL, host svchost.Hostname, into any) error {
	data, err := c.getBytes(ctx, at, host)
	if errors.Is(err, statusError(http.StatusNotFound)) {
		return errNotFound
	} else if err != nil {
		return err
	}
	if data, err = textfile.Decode(data); err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s is not the JSON that the protocol asks for: %w", display(at), err)
	}
	return nil
}

// download saves a package, and returns its SHA-256 in hex. As in OpenTofu, no credentials are sent.
func (c *client) download(ctx context.Context, at *url.URL, path string) (string, error) {
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = c.get(ctx, at, "", func(body io.Reader, size int64) error {
		if size > c.in.maxBytes {
			return tooLarge(c.in.maxBytes)
		}
		c.in.report("Downloading %s", display(at))
		done, reported := int64(0), time.Now()
		meter := writerFunc(func(n int) {
			if done += int64(n); time.Since(reported) >= progressInterval {
				reported = time.Now()
				c.in.report("Downloaded %s", amount(done, size))
			}
		})
		if _, err := io.Copy(io.MultiWriter(file, hash, meter), io.LimitReader(body, c.in.maxBytes+1)); err != nil {
			return err
		}
		if done > c.in.maxBytes {
			return tooLarge(c.in.maxBytes)
		}
		c.in.report("Downloaded %s", amount(done, size))
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}

func amount(done, size int64) string {
	if size <= 0 {
		return fmt.Sprintf("%.1f MB", float64(done)/1e6)
	}
	return fmt.Sprintf("%.1f of %.1f MB (%d%%)", float64(done)/1e6, float64(size)/1e6, 100*done/size)
}

// writerFunc is told how many bytes pass.
type writerFunc func(int)

func (f writerFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}

// link resolves an address that a document gives under the name field.
func link(document *url.URL, field, reference string) (*url.URL, error) {
	at, err := document.Parse(reference)
	if err != nil || reference == "" || (at.Scheme != "https" && at.Scheme != "http") {
		return nil, fmt.Errorf("%s gives no HTTP address as %s", display(document), field)
	}
	return at, nil
}
