//go:build unix

package registry

import (
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf uses the inode's time of change, which no program can set back. The stamp outlasts a rename of the folder.
func stampOf(path string) (stamp, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	identity := fmt.Sprint(stat.Dev, stat.Ino, stat.Mtim.Nano())
	return stamp{identity: identity, size: stat.Size, changed: time.Unix(stat.Ctim.Unix())}, nil
}
