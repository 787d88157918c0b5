// Package orphan kills the Pulumi CLI, or a provider, in the middle of a create, and checks what becomes of the rest.
package orphan
