package fetch

import (
	"cmp"
	"fmt"
	"time"
)

// Limits bounds what [Open] copies into its sandbox. A zero field takes the
// default. Passing a limit is an error; nothing is truncated. A local folder is
// read in place, so its reader sets the limits.
type Limits struct {
	// Bytes caps a download, and separately the unpacked files. The default is 1 GiB.
	Bytes int64
	// Files caps the number of files, links and folders. The default is 200,000.
	Files int
	// Ratio caps how many times its own size an archive may unpack to. The
	// first 64 MiB are always allowed. The default is 100.
	Ratio int
	// Depth caps the number of names in a path. The default is 64.
	Depth int
	// Time caps the whole fetch. The default is five minutes.
	Time time.Duration
}

const (
	// ratioGrace exempts small archives, which can honestly compress very well.
	ratioGrace = 64 << 20
	// maxPathBytes is PATH_MAX on Linux: nothing longer can be installed.
	maxPathBytes = 4096

	narrowHint = "name a subfolder, or get the source yourself and vet the folder"
)

func (l Limits) withDefaults() (Limits, error) {
	if l.Bytes < 0 || l.Files < 0 || l.Ratio < 0 || l.Depth < 0 || l.Time < 0 {
		return l, failf("a fetch limit is negative")
	}
	return Limits{
		Bytes: cmp.Or(l.Bytes, 1<<30),
		Files: cmp.Or(l.Files, 200_000),
		Ratio: cmp.Or(l.Ratio, 100),
		Depth: cmp.Or(l.Depth, 64),
		Time:  cmp.Or(l.Time, 5*time.Minute),
	}, nil
}

// allow reports whether size bytes may be unpacked from an archive of packed
// bytes. The ratio does not apply when packed is 0.
func (l Limits) allow(size, packed int64) error {
	if packed > 0 && size > ratioGrace && size/int64(l.Ratio) > packed {
		return failf("the archive unpacks to more than %d times its size, the compression ratio limit", l.Ratio).
			hint("this is typical of a decompression bomb; do not unpack it")
	}
	if size < 0 || size > l.Bytes {
		return l.tooLarge()
	}
	return nil
}

func (l Limits) tooLarge() error {
	return failf("the source is larger than the size limit of %s", byteCount(l.Bytes)).hint(narrowHint)
}

func (l Limits) tooMany() error {
	return failf("the source has more than the limit of %d files and folders", l.Files).hint(narrowHint)
}

func (l Limits) tooSlow() error {
	return failf("fetching took longer than the time limit of %s", l.Time).
		hint("check the connection, or get the source yourself and vet the folder")
}

func byteCount(n int64) string {
	switch {
	case n%(1<<30) == 0:
		return fmt.Sprintf("%d GiB", n>>30)
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
