package registry

import (
	"context"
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
	discoveryTimeout = 11 * time.Second
	maxRetryWait     = time.Minute
	progressInterval = 2 * time.Second
)

// unreachableError is a failure of the network or of a server, which says nothing about what the server has.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// client speaks HTTP to registries and mirrors, one request at a time.
type client struct {
	in    *installer
	http  *http.Client
	disco *disco.Disco
	// stall gives up on the current request when nothing arrives.
	stall *time.Timer
}

func newClient(in *installer, config *cliConfig) *client {
	retrying := retryablehttp.NewClient()
	c := &client{in: in, http: retrying.StandardClient(), disco: disco.NewWithCredentialsSource(config.credentials())}
	retrying.Logger = nil
	retrying.RetryMax, retrying.RetryWaitMin, retrying.RetryWaitMax = 2, 100*time.Millisecond, time.Second
	retrying.CheckRetry, retrying.Backoff = shouldRetry, c.backoff
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient = &http.Client{
		Transport:     in.transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.http.CheckRedirect = checkRedirect
	for host, services := range config.services {
		c.disco.ForceHostServices(host, services)
	}
	return c
}

// shouldRetry does not wait for a server whose Retry-After is over maxRetryWait.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if retryablehttp.DefaultBackoff(0, 0, 0, response) > maxRetryWait {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// backoff returns the time until the next attempt, which does not count as a stall.
func (c *client) backoff(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(least, most, attempt, response)
	if wait >= most {
		c.in.report("The server is busy; trying again in %s", wait.Round(time.Second))
		c.stall.Reset(wait + stallTimeout)
	}
	return wait
}

// watch returns a context that ends unless c.stall is reset within the limit.
func (c *client) watch(ctx context.Context, limit time.Duration) (watched context.Context, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	stall := time.AfterFunc(limit, func() { cancel(unreachableError{errors.New("the server stopped answering")}) })
	c.stall = stall
	return watched, func() {
		stall.Stop()
		cancel(nil)
	}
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
	watched, stop := c.watch(ctx, discoveryTimeout)
	defer stop()
	// The library takes no context, and does not tell a server's failure from its refusal.
	down := false
	c.disco.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		request = request.WithContext(watched)
		request.Cancel = nil //nolint:staticcheck // This carries the library's time limit, which would cut a Retry-After short.
		response, err := c.http.Transport.RoundTrip(request)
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

// signIn adds credentials to a request.
type signIn func(*http.Request) error

func anonymous(*http.Request) error { return nil }

// withToken sends the token of a registry or a mirror, if the user has one.
func (c *client) withToken(host svchost.Hostname) signIn {
	return func(request *http.Request) error {
		credentials, err := c.disco.CredentialsForHost(host)
		if err != nil {
			return fmt.Errorf("getting the credentials for %s: %w", host, err)
		}
		if credentials != nil {
			credentials.PrepareRequest(request)
		}
		return nil
	}
}

func isRefusal(err error) bool {
	return errors.Is(err, statusError(http.StatusUnauthorized)) || errors.Is(err, statusError(http.StatusForbidden))
}

// get hands a successful response, and its body, to read.
func (c *client) get(ctx context.Context, at *url.URL, sign signIn, read func(*http.Response, io.Reader) error) error {
	ctx, stop := c.watch(ctx, stallTimeout)
	defer stop()
	response, err := c.send(ctx, at, sign)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		switch status := statusError(response.StatusCode); {
		case status == http.StatusOK:
			alive := writerFunc(func(int) { c.stall.Reset(stallTimeout) })
			err = read(response, io.TeeReader(response.Body, alive))
		case isOutage(response.StatusCode):
			err = unreachableError{status}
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

func (c *client) send(ctx context.Context, at *url.URL, sign signIn) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, errors.New("not a valid address")
	}
	request.Header.Set("User-Agent", "Trestle")
	if err := sign(request); err != nil {
		return nil, err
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

// getBytes also returns the address that redirects led to, which the document's links are relative to.
func (c *client) getBytes(ctx context.Context, at *url.URL, sign signIn) (data []byte, from *url.URL, err error) {
	err = c.get(ctx, at, sign, func(response *http.Response, body io.Reader) error {
		from = response.Request.URL
		data, err = io.ReadAll(io.LimitReader(body, maxDocumentBytes+1))
		if len(data) > maxDocumentBytes {
			return tooLarge(maxDocumentBytes)
		}
		return err
	})
	return data, from, err
}

// getJSON sends the host's token, unless host is empty. It returns the document's address, or errNotFound for a 404.
func (c *client) getJSON(ctx context.Context, at *url.URL, host svchost.Hostname, into any) (*url.URL, error) {
	sign := anonymous
	if host != "" {
		sign = c.withToken(host)
	}
	data, from, err := c.getBytes(ctx, at, sign)
	switch {
	case errors.Is(err, statusError(http.StatusNotFound)):
		return nil, errNotFound
	case isRefusal(err) && host != "":
		return nil, fmt.Errorf("%w; check the credentials for %s in the CLI config or a TF_TOKEN_ variable", err, host)
	case err != nil:
		return nil, err
	}
	if data, err = textfile.Decode(data); err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not the JSON that the protocol asks for: %w", display(at), err)
	}
	return from, nil
}

// download saves a package. As in Terraform, it signs in with .netrc, and never with a registry's token.
func (c *client) download(ctx context.Context, at *url.URL, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sign := func(request *http.Request) error {
		addNetrcLogin(request, c.in.warn)
		return nil
	}
	err = c.get(ctx, at, sign, func(response *http.Response, body io.Reader) error {
		size := response.ContentLength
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
		if _, err := io.Copy(io.MultiWriter(file, meter), io.LimitReader(body, c.in.maxBytes+1)); err != nil {
			return err
		}
		if done > c.in.maxBytes {
			return tooLarge(c.in.maxBytes)
		}
		c.in.report("Downloaded %s", amount(done, size))
		return nil
	})
	if isRefusal(err) {
		err = fmt.Errorf("%w; check the login for its host in .netrc", err)
	}
	return errors.Join(err, file.Close())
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
