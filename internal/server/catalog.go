package server

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var errNoProvider = errors.New("this plugin has not been told which Terraform provider to serve; " +
	"add one with `pulumi package add PLUGIN PROVIDER`")

// catalog finds a package's members by token. Each is compiled once, when it is first used.
type catalog struct {
	Package
	config    func() (*shape.Entity, error)
	resources func() map[string]func() (*shape.Resource, error)
	functions func() map[string]function
	actions   func() map[string]func() (*shape.Entity, error)
	// typesByAttributes builds every resource's schema.
	typesByAttributes func() map[string][]string
}

// function is what an invoke token names. One of its two compilers is set.
type function struct {
	category tfshim.Category
	entity   func() (*shape.Entity, error)
	defined  func() (*shape.Function, error)
}

func newCatalog(served Package) *catalog {
	c := &catalog{Package: served}
	c.resources = sync.OnceValue(c.indexResources)
	c.functions = sync.OnceValue(c.indexFunctions)
	c.actions = sync.OnceValue(c.indexActions)
	c.typesByAttributes = sync.OnceValue(c.indexAttributes)
	c.config = sync.OnceValues(func() (*shape.Entity, error) {
		if c.Info == nil {
			return nil, errNoProvider
		}
		return shape.CompileSettings(c.Info)
	})
	return c
}

func (c *catalog) indexResources() map[string]func() (*shape.Resource, error) {
	index := make(map[string]func() (*shape.Resource, error), len(c.Info.Resources))
	for name, author := range c.Info.Resources {
		if author != nil && author.Tok != "" {
			index[string(author.Tok)] = sync.OnceValues(func() (*shape.Resource, error) { return shape.CompileResource(c.Info, name) })
		}
	}
	// A stack keeps a resource's old token until its program runs again, and may be refreshed or destroyed first.
	for _, name := range slices.Sorted(maps.Keys(c.Info.Resources)) {
		if author := c.Info.Resources[name]; author != nil && author.Tok != "" {
			for _, alias := range author.Aliases {
				if alias.Type != nil && index[*alias.Type] == nil {
					index[*alias.Type] = index[string(author.Tok)]
				}
			}
		}
	}
	return index
}

func (c *catalog) indexFunctions() map[string]function {
	index := map[string]function{}
	for category, members := range map[tfshim.Category]map[string]*info.DataSource{
		tfshim.DataSources: c.Info.DataSources, tfshim.EphemeralResources: c.Info.EphemeralResources,
	} {
		for name, author := range members {
			if author != nil && author.Tok != "" {
				compile := func() (*shape.Entity, error) { return shape.CompileDataSource(c.Info, category, name) }
				index[string(author.Tok)] = function{category: category, entity: sync.OnceValues(compile)}
			}
		}
	}
	for name, author := range c.Info.Functions {
		if author != nil && author.Tok != "" {
			compile := func() (*shape.Function, error) { return shape.CompileFunction(c.Info, name) }
			index[string(author.Tok)] = function{category: tfshim.Functions, defined: sync.OnceValues(compile)}
		}
	}
	return index
}

func (c *catalog) resource(token string) (*shape.Resource, error) {
	compile, err := lookUp(c, c.resources, "resource type", token)
	if err != nil {
		return nil, err
	}
	return compile()
}

func (c *catalog) function(token string) (function, error) {
	return lookUp(c, c.functions, "function", token)
}

func lookUp[Member any](c *catalog, index func() map[string]Member, noun, token string) (member Member, err error) {
	if c.Info == nil {
		return member, errNoProvider
	}
	member, found := index()[token]
	if !found {
		err = fmt.Errorf("the package %s has no %s %q%s", c.Name, noun, token, shape.Suggest(token, slices.Sorted(maps.Keys(index()))))
	}
	return member, err
}
