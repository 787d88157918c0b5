package sdkv2

import (
	"io"
	"log"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The SDK logs each step of a diff.
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}
