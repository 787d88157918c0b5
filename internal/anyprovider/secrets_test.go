package anyprovider

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"
)

func TestASecretInABinarysLogOrCrashIsMasked(t *testing.T) {
	for name, secret := range map[string]string{
		"a key of several lines":           "-----BEGIN HUSH KEY-----\nhushMIIEvQIBADANBg\nhushkqhkiG9w0BAQEF\n-----END HUSH KEY-----\n",
		"a token longer than a line shown": strings.Repeat("hush/t0ken", 110),
	} {
		t.Run(name, func(t *testing.T) {
			r := declareThing(t)
			err := r.TryUp(fmt.Sprintf("{mode: crash, passwordWo: %q}", secret))
			require.ErrorContains(t, err, "panic: refused [secret]")
			shown := err.Error()
			require.Eventually(t, func() bool {
				shown += strings.Join(r.Take(diag.Debug), "\n")
				return strings.Contains(shown, "[INFO] sending [secret]")
			}, time.Minute, 10*time.Millisecond)
			require.NotContains(t, strings.ToLower(shown), "hush")
		})
	}
}
