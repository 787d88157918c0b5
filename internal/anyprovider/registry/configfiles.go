package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// configFiles lists the CLI config files in force. A file named in the environment is the only one.
func configFiles() []string {
	if named := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); named != "" {
		return []string{named}
	}
	home, _ := os.UserHomeDir()
	xdg := os.Getenv("XDG_CONFIG_HOME")
	files := existing(under(home, ".tofurc"), under(home, ".terraformrc"), under(xdg, "opentofu", "tofurc"))
	if runtime.GOOS == "windows" {
		files = existing(under(os.Getenv("APPDATA"), "tofu.rc"), under(os.Getenv("APPDATA"), "terraform.rc"))
	}
	files = files[:min(len(files), 1)]
	if dirs := existing(terraformDir(), under(xdg, "opentofu")); len(dirs) > 0 {
		for _, name := range entryNames(dirs[0]) {
			if strings.HasSuffix(name, ".tfrc") || strings.HasSuffix(name, ".tfrc.json") {
				files = append(files, filepath.Join(dirs[0], name))
			}
		}
	}
	return files
}

// impliedMirrors lists the user's well-known plugin folders. The working directory's terraform.d is left out, since
// what is unpacked from it would reach every other project through the cache.
func impliedMirrors() []string {
	home, _ := os.UserHomeDir()
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), under(home, ".local", "share"))
	dirs := []string{
		under(terraformDir(), "plugins"),
		under(data, "opentofu", "plugins"),
		under(data, "terraform", "plugins"),
		under(home, "Library", "Application Support", "io.terraform", "plugins"),
		under(os.Getenv("APPDATA"), "HashiCorp", "Terraform", "plugins"),
		"/Library/Application Support/io.terraform/plugins",
	}
	for _, shared := range filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")) {
		if filepath.IsAbs(shared) {
			dirs = append(dirs, under(shared, "terraform", "plugins"))
		}
	}
	return existing(dirs...)
}

func terraformDir() string {
	if runtime.GOOS == "windows" {
		return under(os.Getenv("APPDATA"), "terraform.d")
	}
	home, _ := os.UserHomeDir()
	return under(home, ".terraform.d")
}

// under is filepath.Join, except that an unset folder does not become the working directory.
func under(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

func existing(paths ...string) []string {
	var found []string
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// entryNames returns a folder's sorted names, and none if it cannot be read.
func entryNames(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
