package fetch

import (
	"archive/zip"
	"compress/bzip2"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"unicode/utf8"
)

const (
	zipEncrypted   = 0x1    // general purpose flag
	zipBzip2       = 12     // compression method
	zipUnicodePath = 0x7075 // Info-ZIP extra field

	// zipIndexBytes is a generous size for one record of the central directory.
	zipIndexBytes = 256
)

// extractZip checks every declared size before it inflates anything.
// archive/zip fails on an entry that outgrows its declared size.
func (b *sandbox) extractZip(ctx context.Context, r *io.SectionReader) error {
	// The whole index is loaded before its entries can be counted, so bound that read.
	index := &budgetReaderAt{r, min(int64(b.limits.Files), math.MaxInt32)*zipIndexBytes + 1<<20, b.limits.tooMany()}
	archive, err := zip.NewReader(index, r.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		if errors.Is(err, zip.ErrFormat) {
			return errors.New("the zip index is missing or invalid; the file may be truncated")
		}
		return err
	}
	index.left = math.MaxInt64
	archive.RegisterDecompressor(zipBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })

	entries := make([]*entry, len(archive.File))
	for i, file := range archive.File {
		if entries[i], err = b.addZipEntry(file); err != nil {
			return err
		}
	}
	for i, file := range archive.File {
		if e := entries[i]; e.mode.IsRegular() || e.mode&fs.ModeSymlink != 0 {
			if err := b.fillZipEntry(ctx, e, file); err != nil {
				return fmt.Errorf("%.200q: %w", file.Name, err)
			}
		}
	}
	return nil
}

func (b *sandbox) addZipEntry(file *zip.File) (*entry, error) {
	name, alias := file.Name, unicodePath(file.Extra)
	if alias != "" && !utf8.ValidString(name) {
		name = alias
	}
	renamed := alias != "" && alias != name
	name = strings.ReplaceAll(name, `\`, "/") // Some Windows tools write backslashes.

	mode, size := file.Mode(), int64(min(file.UncompressedSize64, math.MaxInt64))
	encrypted := false
	switch {
	case size == 0 && (mode.IsDir() || strings.HasSuffix(name, "/")):
		mode = modeDir
	case file.Flags&zipEncrypted != 0:
		mode, size, encrypted = fs.ModeIrregular, 0, true
	case size > 0 && mode&fs.ModeSymlink == 0:
		mode &^= fs.ModeType // Whatever its mode claims, unzip saves content as a file.
	}
	e, err := b.add(name, mode, size)
	if err != nil {
		return nil, err
	}
	if encrypted {
		e.note(noticeEncrypted, "the entry needs a password, so it was not read")
	}
	if _, escapes := cleanPath(alias); renamed && escapes {
		e.note(noticeEscaping, fmt.Sprintf("some tools extract this entry as %q, which points outside the package", alias))
	} else if renamed {
		e.note(noticeDuplicate, fmt.Sprintf("some tools extract this entry as %q", alias))
	}
	return e, nil
}

func (b *sandbox) fillZipEntry(ctx context.Context, e *entry, file *zip.File) error {
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return failf("the zip entry %.200q uses compression method %d, which is not supported", file.Name, file.Method).
			hint("unpack it yourself and vet the folder")
	}
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := b.fill(ctx, e, content); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, content) // The checksum is verified at the end.
	return err
}

// unicodePath returns the second name that an entry may carry, which unzip prefers.
func unicodePath(extra []byte) string {
	const header, versionAndCRC = 4, 5
	for len(extra) >= header {
		tag, size := binary.LittleEndian.Uint16(extra), int(binary.LittleEndian.Uint16(extra[2:]))
		if extra = extra[header:]; size > len(extra) {
			break
		}
		if tag == zipUnicodePath && size > versionAndCRC {
			return string(extra[versionAndCRC:size])
		}
		extra = extra[size:]
	}
	return ""
}

type budgetReaderAt struct {
	r     io.ReaderAt
	left  int64
	spent error
}

func (r *budgetReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, r.spent
	}
	return r.r.ReadAt(p, offset)
}
