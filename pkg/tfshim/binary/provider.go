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

	"github.com/trestle-iac/trestle/internal/adapter/pluginwire"
	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Options says how to run a provider.
type Options struct {
	// Log is given each line that the provider logs or prints, and may be nil. Lines below the level that
	// TF_LOG_PROVIDER or TF_LOG names, by default INFO, are left out. It may be called from several goroutines.
	Log func(line string)
}

// Provider is a provider's binary. Its child process ends on Close, and at the latest with this process.
//
// Cancelling a call's context does not cut the call off, because what the provider has already done would be lost.
// StopProvider asks the provider to finish early.
type Provider interface {
	tfshim.Provider
	// Close ends the child process, if there is one, and waits for it. Later calls fail.
	Close()
}

type provider struct {
	*pluginwire.Catalog
	start func() (*child, error)

	mutex sync.Mutex
	child *child
	// failure is why no child can be started.
	failure error
}

// Open reads the schemas of the provider at a path, which are cached in the user's cache folder or in
// TRESTLE_CACHE_DIR. It leaves no process running: the first call to the provider starts one.
func Open(path string, options Options) (Provider, error) {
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
	log := options.Log
	if log == nil {
		log = func(string) {}
	}
	p := &provider{start: func() (*child, error) { return startChild(path, log) }}
	builds := []schemacache.Binary{schemacache.Identify(path)}
	schemas, err := schemacache.Get("wire schemas, version 1", builds, p.askSchemas, func(err error) {
		log(fmt.Sprintf("the schema of %s is not cached: %v", path, err))
	})
	if err != nil {
		return nil, err
	}
	if p.Catalog, err = pluginwire.NewCatalog(schemas); err != nil {
		return nil, err
	}
	return p, nil
}

// askSchemas uses a child of its own, since building all schemas leaves a large provider holding much memory. It
// fails if the provider reports errors with its schemas, so that those are not cached.
func (p *provider) askSchemas() (pluginwire.Schemas, error) {
	child, err := p.start()
	if err != nil {
		return pluginwire.Schemas{}, err
	}
	defer child.close()
	schemas, err := child.schemas()
	if err == nil {
		_, err = pluginwire.NewCatalog(schemas)
	}
	if err != nil {
		return schemas, fmt.Errorf("reading the schema of %s: %w", child.path, err)
	}
	return schemas, nil
}

// connect returns the child, starting it if need be. One that has died is not replaced, since its configuration has
// gone with it.
func (p *provider) connect() (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.child == nil && p.failure == nil {
		p.child, p.failure = p.start()
		// A provider may count on being asked for its schema first, unless it has said otherwise.
		if p.failure == nil && !p.Capabilities.GetProviderSchemaOptional {
			_, p.failure = p.child.invokeRaw(context.Background(), "GetProviderSchema")
		}
	}
	return p.child, p.failure
}

// running returns the child, or nil if there is none.
func (p *provider) running() *child {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.child
}

var errClosed = errors.New("the provider has been closed")

func (p *provider) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.child != nil {
		p.child.close()
	}
	p.child, p.failure = nil, errClosed
}
