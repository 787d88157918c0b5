//go:build live

package live

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLiveSecretsStayOutOfStateAndErrors(t *testing.T) {
	t.Parallel()
	p := anyProviderProject(t, nil, "random", "local")
	const number = `
resources:
  number:
    type: random:Integer
    properties: {min: {fn::secret: 735190000}, max: {fn::secret: 735190009}}
`
	p.Program(number + "outputs: {result: '${number.result}'}")
	created := p.Up().Require(t, creates("number"))
	require.Contains(t, created.Stdout+created.Stderr, `ID holds a secret`)
	stored := p.Resources()["number"]
	require.Equal(t, fmt.Sprintf("%.0f", p.Outputs()["result"]), string(stored.ID), "the ID is the real one")
	require.Contains(t, stored.Outputs["result"], "plaintext", "the result is secret")
	p.Preview().Require(t, nil)

	file := func(properties string) string {
		return number + fmt.Sprintf("  file: {type: 'local:File', properties: {filename: %q, %s}}", filepath.Join(t.TempDir(), "file"), properties)
	}
	p.Program(file(`content: x, filePermission: {fn::secret: "PERM-hush\n"}`))
	_, err := p.Try("up", "--yes", "--skip-preview")
	require.ErrorContains(t, err, "[secret]")
	require.NotContains(t, err.Error(), "PERM-hush")
	p.RequireNotStored("PERM-hush")

	p.Program(file(`content: "parent=secret ID"`))
	_, err = p.Try("up", "--yes", "--skip-preview")
	require.ErrorContains(t, err, `holds "secret ID"`)
}
