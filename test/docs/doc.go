// Package docs checks generated docs with the real tools: each language's compiler, the Pulumi CLI and OpenTofu. It also
// compares them with the docs of published packages.
package docs
