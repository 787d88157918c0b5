// Package released checks the promise that stored state keeps opening. Its testdata has a folder for each release, with
// whole projects as that release deployed them. Their secrets are made up.
//
// `make record-release` adds a folder. One that is there is never edited.
package released
