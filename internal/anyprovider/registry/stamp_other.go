//go:build !unix

package registry

import (
	"os"
	"path/filepath"
)

func stampOf(path string) (stamp, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	path, err = filepath.Abs(path)
	return stamp{identity: path, size: stat.Size(), changed: stat.ModTime()}, err
}
