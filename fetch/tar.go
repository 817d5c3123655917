package fetch

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

const tarBlock = 512

// isTar goes by the header's checksum: the oldest format has no magic, and text
// can have "ustar" in the right place by chance.
func isTar(head []byte) bool {
	if len(head) < tarBlock {
		return false
	}
	_, err := tar.NewReader(bytes.NewReader(head[:tarBlock])).Next()
	if err == nil || errors.Is(err, tar.ErrInsecurePath) {
		return true
	}
	// A long name or a PAX record needs the blocks that follow.
	return !errors.Is(err, tar.ErrHeader) && len(bytes.Trim(head, "\x00")) > 0
}

// extractTar reads r to its end, since "tar -i" also extracts what follows an
// end marker. A checksummed stream needs no marker to prove that it is whole.
func (b *sandbox) extractTar(ctx context.Context, r io.Reader, checksummed bool) error {
	buffered := bufio.NewReaderSize(contextReader{ctx, r}, 64<<10)
	stream := &meter{r: buffered, box: b}
	byPath := map[string]*entry{}
	archive := tar.NewReader(stream)
	for {
		start := stream.count
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if !checksummed && stream.count-start < tarBlock {
				return io.ErrUnexpectedEOF
			}
			if more, err := skipPadding(buffered); !more {
				return err
			}
			archive = tar.NewReader(stream)
			continue
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := b.addTarEntry(ctx, header, archive, byPath); err != nil {
			return err
		}
	}
}

// skipPadding discards blocks of zeros and reports whether anything follows.
func skipPadding(r *bufio.Reader) (more bool, err error) {
	for {
		block, err := r.Peek(tarBlock)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if bytes.Count(block, []byte{0}) < len(block) {
			return true, nil
		}
		if len(block) < tarBlock {
			return false, nil
		}
		_, _ = r.Discard(tarBlock) // These bytes are buffered.
	}
}

func (b *sandbox) addTarEntry(ctx context.Context, header *tar.Header, content io.Reader, byPath map[string]*entry) error {
	// The type comes from the flag alone, as it does for tar: mode bits can claim another.
	mode := header.FileInfo().Mode() &^ fs.ModeType
	size, target := int64(0), header.Linkname
	var linked *entry
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		if header.PAXRecords["path"] != "" || header.PAXRecords["linkpath"] != "" || header.PAXRecords["size"] != "" {
			return errors.New("a global header renames or resizes its entries")
		}
		return nil
	case tar.TypeDir:
		mode |= fs.ModeDir
	case tar.TypeSymlink:
		mode |= fs.ModeSymlink
	case tar.TypeFifo:
		mode |= fs.ModeNamedPipe
	case tar.TypeChar, tar.TypeBlock:
		mode |= fs.ModeDevice
	case tar.TypeLink:
		if name, escapes := cleanPath(target); !escapes {
			linked = byPath[name]
		}
		if linked == nil {
			mode |= fs.ModeSymlink
		} else {
			mode, size, target = linked.mode, linked.size, linked.target
		}
	default: // Unknown types are extracted as files.
		size = header.Size
	}
	if len(target) > maxPathBytes {
		return fmt.Errorf("the link %.60q has a target of over %d bytes", header.Name, maxPathBytes)
	}
	e, err := b.add(header.Name, mode, size)
	if err != nil {
		return err
	}
	if e.escaped == "" && !mode.IsDir() {
		byPath[e.path] = e
	}
	switch {
	case linked != nil:
		e.offset, e.target = linked.offset, target
	case mode.IsRegular():
		return b.fill(ctx, e, content)
	case mode&fs.ModeSymlink != 0:
		e.target = target
		if header.Typeflag == tar.TypeLink {
			e.note(noticeEscaping, fmt.Sprintf("a hard link to %q, which is not in the archive", target))
		}
	}
	return nil
}
