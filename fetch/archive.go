package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/h2non/filetype"
)

// sniffBytes is one tar header, the longest signature that is looked for.
const sniffBytes = 512

// A payload is one file in the sandbox, not yet known to be an archive.
type payload struct {
	*io.SectionReader
	name string // slash-separated, with the parents it had at its origin
	mode fs.FileMode
}

// readFile reads a local file. It is copied first, so that the digest is of the
// very bytes that are unpacked.
func (b *sandbox) readFile(ctx context.Context, name string) (*Source, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, localError(name, err)
	}
	file, err := os.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, localError(name, err)
	}
	defer func() { _ = file.Close() }()
	stat, err := file.Stat()
	if err != nil {
		return nil, localError(name, err)
	}
	if stat.Size() > b.limits.Bytes {
		return nil, b.limits.tooLarge()
	}
	content, err := b.stage(ctx, "payload", io.LimitReader(file, stat.Size()))
	if err != nil {
		return nil, explain(err, func(err error) error { return localError(name, err) })
	}
	defer func() { _ = content.Close() }()

	src, err := b.unpack(ctx, payload{io.NewSectionReader(content, 0, stat.Size()), filepath.ToSlash(abs), stat.Mode()})
	if err == nil && src.Name == "SKILL.md" {
		if siblings, _ := os.ReadDir(filepath.Dir(abs)); len(siblings) > 1 {
			b.notify("reading only SKILL.md; name its folder to include the files beside it")
		}
	}
	return src, err
}

// stage copies r to a file of the sandbox. The caller bounds r.
func (b *sandbox) stage(ctx context.Context, name string, r io.Reader) (*os.File, error) {
	file, err := b.create(name)
	if err != nil {
		return nil, diskError(err)
	}
	if _, err := io.Copy(file, contextReader{ctx, r}); err != nil {
		_ = file.Close()
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "write" {
			return nil, diskError(err)
		}
		return nil, err
	}
	return file, nil
}

// unpack turns a payload into a source of kind "archive" or "file".
func (b *sandbox) unpack(ctx context.Context, p payload) (*Source, error) {
	base := path.Base(p.name)
	if p.Size() == 0 {
		return nil, failf("nothing to read: %s is empty", base).hint("check that it was saved or downloaded in full")
	}
	sum, err := digest(contextReader{ctx, p.reader()})
	if err != nil {
		return nil, err
	}
	src := &Source{Name: base, Origin: Origin{Kind: "file", Digest: fmt.Sprintf("sha256:%x", sum)}}

	b.packed = p.Size()
	isArchive, err := b.extract(ctx, p)
	if err != nil {
		return nil, explain(err, func(err error) error { return damaged(base, err) })
	}
	if isArchive {
		src.Origin.Kind = "archive"
		src.Name = cmp.Or(b.unwrap(), trimArchiveSuffix(base), base)
		// One file can be a valid archive to us and a script or a prompt to its user.
		if slices.Contains([]string{".md", ".mdc", ".sh", ".bash", ".ps1"}, strings.ToLower(path.Ext(base))) {
			if err := b.addFile(ctx, base, p); err != nil {
				return nil, err
			}
		}
	}
	if src.files, err = b.build(); err != nil {
		return nil, err
	}
	return src, nil
}

func (p payload) reader() io.Reader { return io.NewSectionReader(p, 0, p.Size()) }

func (p payload) head() []byte {
	head := make([]byte, sniffBytes)
	n, _ := p.ReadAt(head, 0) // A short file is expected; a read error comes up again.
	return head[:n]
}

// extract adds the payload's entries, choosing the format by content.
func (b *sandbox) extract(ctx context.Context, p payload) (isArchive bool, err error) {
	head, base := p.head(), path.Base(p.name)
	switch {
	case isTar(head): // First, since a tar starts with a name of its maker's choice.
		return true, b.extractTar(ctx, p.reader(), false)
	case filetype.Is(head, "zip"):
		return true, b.extractZip(ctx, p.SectionReader)
	case filetype.Is(head, "gz"):
		stream, err := gzip.NewReader(bufio.NewReaderSize(p.reader(), 64<<10))
		if err != nil {
			return false, err
		}
		return b.extractStream(ctx, p, paddedGzip{stream})
	case filetype.Is(head, "bz2"):
		return b.extractStream(ctx, p, bzip2.NewReader(p.reader()))
	case filetype.Is(head, "xz"), filetype.Is(head, "zst"), filetype.Is(head, "7z"), filetype.Is(head, "rar"):
		return false, failf("%s is an xz, zstd, 7z or rar archive, which is not supported", base).
			hint("unpack it yourself and vet the folder; zip, tar, tar.gz and tar.bz2 are read directly")
	case strings.HasSuffix(base, ".skill") && bytes.HasPrefix(head, []byte("---")):
		return false, b.addFile(ctx, "SKILL.md", p)
	case trimArchiveSuffix(base) != base:
		return false, damaged(base, errors.New("its content is not zip, tar or gzip"))
	}
	return false, b.addFile(ctx, rolePath(p.name), p)
}

// extractStream reads a compressed tar, or a single compressed file.
func (b *sandbox) extractStream(ctx context.Context, p payload, stream io.Reader) (isArchive bool, err error) {
	metered := &meter{r: contextReader{ctx, stream}, box: b}
	buffered := bufio.NewReaderSize(metered, 64<<10)
	head, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	if isTar(head) {
		return true, b.extractTar(ctx, buffered, true)
	}
	content, err := b.stage(ctx, "inflated", buffered)
	if err != nil {
		return false, err
	}
	defer func() { _ = content.Close() }()
	name := strings.TrimSuffix(strings.TrimSuffix(p.name, ".gz"), ".bz2")
	inner := payload{io.NewSectionReader(content, 0, metered.count), name, p.mode}
	if head := inner.head(); filetype.Is(head, "gz") || filetype.Is(head, "bz2") {
		return false, failf("%s is compressed twice", path.Base(p.name)).hint("decompress it once and vet the result")
	}
	return b.extract(ctx, inner)
}

func (b *sandbox) addFile(ctx context.Context, name string, p payload) error {
	e, err := b.add(name, p.mode, p.Size())
	if err != nil {
		return err
	}
	return b.fill(ctx, e, p.reader())
}

func damaged(name string, err error) error {
	cause := err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		cause = "it is truncated"
	}
	return failf("%s is a damaged archive: %s", name, cause).hint("download or build it again")
}

func trimArchiveSuffix(name string) string {
	for _, suffix := range []string{".tar.gz", ".tar.bz2", ".tgz", ".tbz2", ".tar", ".zip", ".skill", ".mcpb", ".dxt", ".gz", ".bz2"} {
		if cut := len(name) - len(suffix); cut >= 0 && strings.EqualFold(name[cut:], suffix) {
			return name[:cut]
		}
	}
	return name
}

// meter applies the limits to a decompressed stream, which can be endless
// without any entry saying so.
type meter struct {
	r     io.Reader
	box   *sandbox
	count int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.count += int64(n)
	if err := m.box.limits.allow(m.count, m.box.packed); err != nil {
		return 0, err
	}
	return n, err
}

// paddedGzip ends at bytes that follow the last member, as gzip and tar do:
// bsdtar pads its output. The member's checksum has been verified by then.
type paddedGzip struct{ r io.Reader }

func (g paddedGzip) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF
	}
	return n, err
}
