package anyprovider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// searchVariable names a list of folders, or of binaries, in which a provider that was given by path may be.
const searchVariable = "TRESTLE_PROVIDER_PATH"

// relocate returns the binary that a parameter names. The stack keeps the path as it was on the machine that deployed
// it, so a binary that is not there is looked for by Pulumi.yaml's path, and then along searchVariable.
func relocate(wanted executable, packageName string, in project) (executable, error) {
	if _, err := os.Stat(wanted.path); !errors.Is(err, fs.ErrNotExist) {
		return wanted, nil
	}
	var candidates []string
	declared, _ := in.packages()
	for _, d := range declared {
		if d.parameter.Local != nil && d.parameter.ProviderName == packageName {
			candidates = append(candidates, d.parameter.Local.Path)
		}
	}
	inPulumiYAML := len(candidates)
	for _, place := range filepath.SplitList(os.Getenv(searchVariable)) {
		candidates = append(candidates, place)
		entries, _ := os.ReadDir(place)
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(place, entry.Name()))
		}
	}

	var chosen []executable
	var others []string
	for i, path := range candidates {
		file, err := parseFileName(path)
		if stat, statErr := os.Stat(path); err != nil || statErr != nil || file.name != wanted.name || !stat.Mode().IsRegular() {
			continue
		}
		switch {
		case file.version == wanted.version:
			return file, nil
		// Another version is never taken by chance. Pulumi.yaml names one when the provider has been upgraded.
		case i < inPulumiYAML || file.version == noVersion || wanted.version == noVersion:
			chosen = append(chosen, file)
		default:
			others = append(others, path)
		}
	}
	if len(chosen) > 0 && !slices.ContainsFunc(chosen, func(file executable) bool { return file.version != chosen[0].version }) {
		return chosen[0], nil
	}
	for _, file := range chosen {
		others = append(others, file.path)
	}
	err := fmt.Errorf("there is no Terraform provider at %s. Set %s to the folder that has it on this machine, "+
		"or correct its path under packages in Pulumi.yaml", wanted.path, searchVariable)
	if len(others) > 0 {
		err = fmt.Errorf("%w. These are of other versions: %q", err, others)
	}
	return executable{}, err
}
