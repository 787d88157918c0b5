package server

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

func TestDebugMessagesAreBatchedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		log := new(debugBatch).before(func(_ context.Context, severity diag.Severity, urn resource.URN, message string) {
			sent = append(sent, string(severity)+" "+string(urn)+" "+message)
		})
		log(t.Context(), diag.Debug, "a", "1")
		log(t.Context(), diag.Debug, "a", "2")
		log(t.Context(), diag.Debug, "b", "3")
		log(t.Context(), diag.Warning, "b", "4")
		log(t.Context(), diag.Debug, "b", "5")
		time.Sleep(batchDelay)
		synctest.Wait()
		require.Equal(t, []string{"debug a 1\n2", "debug b 3", "warning b 4", "debug b 5"}, sent)

		sent = nil
		for range 3 * batchBytes / 64 {
			log(t.Context(), diag.Debug, "", strings.Repeat("x", 63))
		}
		time.Sleep(batchDelay)
		synctest.Wait()
		require.Len(t, sent, 3)
	})
}
