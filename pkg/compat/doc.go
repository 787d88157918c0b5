// Package compat holds, in the packages below it, what exists only for the spelling of Pulumi's Terraform bridge.
// `trestle port` points a package's imports there. Nothing in them is on a value's way but an author's own hook.
package compat
