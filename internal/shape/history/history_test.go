package history_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type fields = map[string]*tfshim.Field

// fake has a resource and a data source for each root, and counts the schemas it builds.
type fake struct {
	tfshim.Provider
	roots  map[string]*tfshim.Field
	config *tfshim.Field
	built  int
}

func (f *fake) Names(category tfshim.Category) ([]string, error) {
	if category > tfshim.DataSources {
		return nil, nil
	}
	return slices.Sorted(maps.Keys(f.roots)), nil
}

func (f *fake) Schema(_ tfshim.Category, name string) (*tfshim.Schema, error) {
	f.built++
	return &tfshim.Schema{Root: f.roots[name]}, nil
}

func (f *fake) ConfigSchema() (*tfshim.Schema, error) { return &tfshim.Schema{Root: f.config}, nil }

func object(members fields) *tfshim.Field {
	return &tfshim.Field{Kind: tfshim.Object, Fields: members, Optional: true}
}

func list(maxItems int, elem *tfshim.Field) *tfshim.Field {
	return &tfshim.Field{Kind: tfshim.List, MaxItems: maxItems, Elem: elem, Optional: true}
}

var text = &tfshim.Field{Kind: tfshim.String, Optional: true}

func bare(names ...string) *fake {
	f := &fake{roots: map[string]*tfshim.Field{}, config: object(nil)}
	for _, name := range names {
		f.roots[name] = object(nil)
	}
	return f
}

// everywhere uses one root for a resource, a data source and the configuration.
func everywhere(root *tfshim.Field) *fake {
	return &fake{roots: map[string]*tfshim.Field{"x_a": root}, config: root}
}

// release sets a package up as its author would, and returns it with its new metadata file.
func release(t require.TestingT, p *fake, version, module string, file []byte, edits ...func(*info.Provider)) (*info.Provider, []byte) {
	provider := &info.Provider{P: p, Name: "x", Version: version, MetadataInfo: info.NewProviderMetadata(file)}
	for _, edit := range edits {
		edit(provider)
	}
	p.built = 0
	require.NoError(t, provider.ComputeTokens(tokens.SingleModule("x_", module, tokens.MakeStandard("x"))))
	require.NoError(t, provider.ApplyAutoAliases())
	require.Zero(t, p.built, "start-up built a schema")
	file, err := history.Record(provider)
	require.NoError(t, err)
	return provider, file
}

// resources gives each resource's token, followed by its aliases.
func resources(p *info.Provider) map[string]string {
	all := map[string]string{}
	for name, resource := range p.Resources {
		all[name] = string(resource.Tok)
		for _, alias := range resource.Aliases {
			all[name] += " " + *alias.Type
		}
	}
	return all
}

// flattening says, for the path of each list, whether it is flattened.
func flattening(s *shape.Shape, path string, into map[string]bool) map[string]bool {
	if s.IsSequence() {
		into[path] = s.Flat
	}
	if s.Elem != nil {
		flattening(s.Elem, path+"[]", into)
	}
	for _, member := range s.Members {
		flattening(member, path+"."+member.TerraformName, into)
	}
	return into
}

func published(t require.TestingT, p *info.Provider) map[string]bool {
	resource, err := shape.CompileResource(p, "x_a")
	require.NoError(t, err)
	dataSource, err := shape.CompileDataSource(p, tfshim.DataSources, "x_a")
	require.NoError(t, err)
	config, err := shape.CompileConfig(p)
	require.NoError(t, err)
	return flattening(resource.Root, "resource", flattening(dataSource.Root, "data", flattening(config.Root, "config", map[string]bool{})))
}

func TestTokensMoveOnlyAtAMajorVersion(t *testing.T) {
	_, file := release(t, bare("x_a"), "1.0.0", "old", nil)
	for _, version := range []string{"1.1.0", "", "0.0.1-dev"} {
		p, next := release(t, bare("x_a"), version, "new", file)
		require.Equal(t, map[string]string{"x_a": "x:old/a:A"}, resources(p))
		require.EqualValues(t, "x:old/getA:getA", p.DataSources["x_a"].Tok)
		require.Equal(t, string(file), string(next))
	}
	for _, version := range []string{"v2.0.0-alpha.1", "2.0.0", "3.0.0"} {
		var p *info.Provider
		p, file = release(t, bare("x_a"), version, "new", file)
		require.Equal(t, map[string]string{"x_a": "x:new/a:A x:old/a:A"}, resources(p))
		require.EqualValues(t, "x:new/getA:getA", p.DataSources["x_a"].Tok)
	}
}

func TestATokenThatTheAuthorMovesStaysUntilTheNextMajorVersion(t *testing.T) {
	move := func(p *info.Provider) { p.Resources = map[string]*info.Resource{"x_a": {Tok: "x:net/b:B"}} }
	_, file := release(t, bare("x_a"), "1.0.0", "index", nil)
	for _, version := range []string{"1.1.0", "1.2.0"} {
		var p *info.Provider
		p, file = release(t, bare("x_a"), version, "index", file, move)
		require.NoError(t, p.ApplyAutoAliases())
		require.Equal(t, map[string]string{"x_a": "x:net/b:B x:index/a:A", "x_a_legacy": "x:index/a:A"}, resources(p))
		require.Equal(t, "x.A has been deprecated in favor of x.net.B", p.Resources["x_a_legacy"].DeprecationMessage)
	}
	p, _ := release(t, bare("x_a"), "2.0.0", "index", file, move)
	require.Equal(t, map[string]string{"x_a": "x:net/b:B x:index/a:A"}, resources(p))
}

func TestANewResourceTakesNoPublishedToken(t *testing.T) {
	name := rapid.StringMatching(`x(_(a|b|ab|v2)){1,3}`)
	seeded.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 2, 30, rapid.ID).Draw(t, "names")
		split := rapid.IntRange(1, len(names)-1).Draw(t, "split")
		first, file := release(t, bare(names[:split]...), "1.0.0", "index", nil)
		second, _ := release(t, bare(names...), "1.1.0", "index", file)
		require.Subset(t, resources(second), resources(first))
		distinct := map[string]bool{}
		for i, name := range names {
			distinct[strings.ToLower(string(second.Resources[name].Tok))] = true
			require.Equal(t, i >= split, history.Since(second, tfshim.Resources, name) > 0)
		}
		require.Len(t, distinct, len(names))
	})
}

func drawField(t *rapid.T, depth int) *tfshim.Field {
	switch rapid.IntRange(0, min(depth*4, 4)).Draw(t, "kind") {
	case 0:
		return text
	case 1:
		return drawObject(t, depth-1)
	case 2:
		return &tfshim.Field{Kind: tfshim.Map, Elem: drawField(t, depth-1), Optional: true}
	}
	return list(rapid.IntRange(0, 1).Draw(t, "maxItems"), drawField(t, depth-1))
}

func drawObject(t *rapid.T, depth int) *tfshim.Field {
	members := fields{}
	for _, name := range []string{"a", "b", "c"} {
		if rapid.IntRange(0, 4).Draw(t, "absent") != 4 {
			members[name] = drawField(t, depth)
		}
	}
	return object(members)
}

func TestFlatteningChangesOnlyAtAMajorVersion(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var file []byte
		var promised map[string]bool
		for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0"} {
			upstream := everywhere(drawObject(t, 3))
			if strings.HasSuffix(version, ".0.0") {
				fresh, _ := release(t, upstream, version, "index", nil)
				promised = published(t, fresh)
			}
			var p *info.Provider
			p, file = release(t, upstream, version, "index", file)
			for path, flat := range published(t, p) {
				if was, known := promised[path]; known {
					require.Equal(t, was, flat, "%s at %s", path, version)
				}
				promised[path] = flat
			}
		}
	})
}

func TestPinsGiveWayToTheAuthorAndKeepOtherOverrides(t *testing.T) {
	root := func(maxItems int) *fake {
		inner := object(fields{"rule": list(maxItems, text)})
		return everywhere(object(fields{"own": list(maxItems, text), "single": inner}))
	}
	overrides := func() map[string]*info.Schema {
		return map[string]*info.Schema{
			"own":    {MaxItemsOne: new(false)},
			"single": {Elem: &info.Schema{Fields: map[string]*info.Schema{"rule": {Name: "law"}}}},
		}
	}
	_, file := release(t, root(1), "1.0.0", "index", nil)
	p, _ := release(t, root(0), "1.1.0", "index", file, func(p *info.Provider) {
		p.Resources = map[string]*info.Resource{"x_a": {Fields: overrides()}}
	})
	resource, err := shape.CompileResource(p, "x_a")
	require.NoError(t, err)
	require.False(t, resource.Root.TerraformMember("own").Flat)
	require.True(t, resource.Root.Member("single").Member("law").Flat)
	require.Equal(t, overrides(), p.Resources["x_a"].Fields)
}

const portedFile = `{
    "auto-aliasing": {
        "resources": {
            "x_a": {
                "current": "x:net/a:A",
                "past": [
                    {
                        "name": "x:old/a:A",
                        "inCodegen": false,
                        "majorVersion": 2
                    }
                ],
                "majorVersion": 3,
                "fields": {
                    "gone": {
                        "maxItemsOne": false
                    },
                    "rule": {
                        "maxItemsOne": false,
                        "elem": {
                            "fields": {
                                "host": {
                                    "maxItemsOne": true
                                }
                            }
                        }
                    }
                }
            }
        },
        "datasources": {
            "x_gone": {
                "current": "x:net/getGone:getGone",
                "majorVersion": 3
            }
        },
        "later": 1
    },
    "mux": {
        "big": 12345678901234567890
    }
}`

func TestAPortedFileIsHonouredAndWrittenBackAsItWas(t *testing.T) {
	upstream := bare()
	upstream.roots["x_a"] = object(fields{"rule": list(1, object(fields{"host": list(0, text)}))})
	for _, file := range []string{portedFile, "\uFEFF" + strings.ReplaceAll(portedFile, "\n", "\r\n")} {
		p, written := release(t, upstream, "3.4.0", "index", []byte(file), func(p *info.Provider) {
			p.Resources = map[string]*info.Resource{"x_a": {Tok: "x:net/a:A"}}
			p.IgnoreMappings = []string{"x_a"} // The file has no data source of this name.
		})
		require.Equal(t, map[string]string{"x_a": "x:net/a:A x:old/a:A"}, resources(p))
		require.Subset(t, published(t, p), map[string]bool{"resource.rule": false, "resource.rule[].host": true})
		require.Equal(t, portedFile, string(written))
	}
}

func TestBadSetUpIsAnError(t *testing.T) {
	for want, p := range map[string]*info.Provider{
		"needs MetadataInfo":                     {},
		`needs a semantic Version, not "latest"`: {Version: "latest", MetadataInfo: info.NewProviderMetadata(nil)},
		"bridge-metadata.json is damaged":        {MetadataInfo: info.NewProviderMetadata([]byte("<<<<<<< HEAD"))},
		"auto-aliasing.resources":                {MetadataInfo: info.NewProviderMetadata([]byte(`{"auto-aliasing":{"resources":[]}}`))},
	} {
		require.ErrorContains(t, p.ApplyAutoAliases(), want)
	}
}

func TestARenamedTokenIsTheAuthorsEvenIfAStrategyGaveItToo(t *testing.T) {
	_, file := release(t, bare("x_a"), "1.0.0", "old", nil)
	p, _ := release(t, bare("x_a"), "1.1.0", "new", file, func(p *info.Provider) {
		p.MustComputeTokens(tokens.SingleModule("x_", "new", tokens.MakeStandard("x")))
		p.RenameResourceWithAlias("x_a", "x:older/a:A", "x:new/a:A", "older", "new", nil)
	})
	require.Equal(t, "x:new/a:A x:older/a:A x:old/a:A", resources(p)["x_a"])
}

func TestRenamingNeedsAProvider(t *testing.T) {
	require.PanicsWithValue(t, `the data source "x_a" cannot be renamed before P is set`, func() {
		new(info.Provider).RenameDataSource("x_a", "x:index/getOld:getOld", "x:index/getA:getA", "index", "index", nil)
	})
}

func TestALegacyCopyReachesTheRealResource(t *testing.T) {
	upstream := bare("x_a", "x_b", "x_b_legacy")
	upstream.roots["x_a"] = object(fields{"id": text})
	p, file := release(t, upstream, "1.0.0", "index", nil, func(p *info.Provider) {
		p.RenameResourceWithAlias("x_a", "x:index/old:Old", "x:net/a:A", "index", "Net", &info.Resource{DeleteBeforeReplace: true})
		p.RenameResourceWithAlias("x_b", "x:index/older:Older", "x:net/b:B", "index", "Net", nil)
		p.RenameDataSource("x_a", "x:index/getOld:getOld", "x:net/getA:getA", "index", "Net", nil)
	})
	require.Equal(t, map[string]string{
		"x_a": "x:net/a:A x:index/old:Old", "x_a_legacy": "x:index/old:Old",
		"x_b": "x:net/b:B x:index/older:Older", "x_b_legacy2": "x:index/older:Older", "x_b_legacy": "x:index/bLegacy:BLegacy",
	}, resources(p))
	require.True(t, p.Resources["x_a_legacy"].DeleteBeforeReplace)
	require.Equal(t, "x.getOld has been deprecated in favor of x.net.getA", p.DataSources["x_a_legacy"].DeprecationMessage)
	require.NotContains(t, string(file), "x_a_legacy")

	clone, err := shape.CompileResource(p, "x_a_legacy")
	require.NoError(t, err)
	require.EqualValues(t, "aId", clone.ID.Name)
	require.Equal(t, "x_a", clone.TerraformName)
}
