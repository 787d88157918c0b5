// Package manual tests the README and docs/: their links lead somewhere, and their commands print what they say.
package manual
