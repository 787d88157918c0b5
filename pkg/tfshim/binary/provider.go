// Package binary runs an unmodified Terraform provider, of plugin protocol 5 or 6, as a child process.
package binary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/trestle-iac/trestle/internal/pluginwire"
	"github.com/trestle-iac/trestle/internal/schemacache"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Options says how to run a provider.
type Options struct {
	// Log is given each line that the provider logs or prints, and may be nil. Lines below the level that TF_LOG
	// names, by default INFO, are left out.
	Log func(line string)
}

// Provider is a provider's binary. Its child process ends on Close, and at the latest with this process.
//
// Cancelling a call's context does not cut the call off, because what the provider has already done would be lost.
// StopProvider asks the provider to finish early.
type Provider struct {
	path    string
	log     func(string)
	catalog *pluginwire.Catalog

	mutex sync.Mutex
	child *child
	// called says that the child has had a call, and so may hold state.
	called bool
	// failure is why no child can be started.
	failure error
}

var _ tfshim.Provider = (*Provider)(nil)

// Open reads the schemas of the provider at a path. They are cached in the user's cache folder, or in
// TRESTLE_CACHE_DIR; when they are found there, the provider is not started until the first call to it.
func Open(path string, options Options) (*Provider, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	switch stat, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no Terraform provider at %s: %w", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !stat.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; give the path of the provider's binary", path)
	}
	p := &Provider{path: path, log: options.Log}
	if p.log == nil {
		p.log = func(string) {}
	}
	if p.catalog, err = p.loadCatalog(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Provider) loadCatalog() (*pluginwire.Catalog, error) {
	schemas, err := schemacache.Get("wire schemas, version 1", []string{p.path}, p.askSchemas, func(err error) {
		p.log(fmt.Sprintf("the schema of %s is not cached: %v", p.path, err))
	})
	if err != nil {
		return nil, err
	}
	return pluginwire.NewCatalog(schemas)
}

// askSchemas fails if the provider reports errors with its schemas, so that those are not cached.
func (p *Provider) askSchemas() (schemas pluginwire.Schemas, err error) {
	if p.child, err = startChild(p.path, p.log); err != nil {
		return schemas, err
	}
	if schemas, err = p.child.schemas(); err == nil {
		_, err = pluginwire.NewCatalog(schemas)
	}
	if err != nil {
		return schemas, fmt.Errorf("reading the schema of %s: %w", p.path, err)
	}
	return schemas, nil
}

// connect returns the child, starting it if need be. One that has died is not replaced, since its configuration has
// gone with it.
func (p *Provider) connect() (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.called = true
	if p.child == nil && p.failure == nil {
		p.child, p.failure = startChild(p.path, p.log)
		// A provider may count on being asked for its schema first, unless it has said otherwise.
		if p.failure == nil && !p.catalog.Capabilities.GetProviderSchemaOptional {
			_, p.failure = p.child.invokeRaw(context.Background(), "GetProviderSchema")
		}
	}
	return p.child, p.failure
}

// running returns the child, or nil if there is none.
func (p *Provider) running() *child {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.child
}

// Release frees the memory of a child that was started only to read its schemas. A later call starts another.
func (p *Provider) Release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.called {
		p.endChild()
	}
}

var errClosed = errors.New("the provider has been closed")

// Close ends the child process, if there is one, and waits for it. Later calls fail.
func (p *Provider) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.failure = errClosed
	p.endChild()
}

func (p *Provider) endChild() {
	if p.child != nil {
		p.child.close()
		p.child = nil
	}
}

// Names lists a category in sorted order.
func (p *Provider) Names(category tfshim.Category) ([]string, error) {
	return p.catalog.Names(category)
}

// Schema describes a member of any category but Functions.
func (p *Provider) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	return p.catalog.Schema(category, name)
}

// ConfigSchema describes the provider's own configuration.
func (p *Provider) ConfigSchema() (*tfshim.Schema, error) { return p.catalog.ConfigSchema() }

// Function describes a provider-defined function.
func (p *Provider) Function(name string) (*tfshim.Function, error) { return p.catalog.Function(name) }
