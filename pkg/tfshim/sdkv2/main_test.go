package sdkv2

import (
	"flag"
	"io"
	"log"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The SDK logs each step of a diff.
	log.SetOutput(io.Discard)
	// The cases are the same on every run, unless -rapid.seed is given.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
