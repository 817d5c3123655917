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
	"strconv"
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
	content, err := b.stage(ctx, io.LimitReader(file, stat.Size()))
	if err != nil {
		return nil, explain(err, func(err error) error { return localError(name, err) })
	}
	src, err := b.unpack(ctx, payload{content, filepath.ToSlash(abs), stat.Mode()})
	if err != nil {
		return nil, err
	}
	if src.evidence.Bundles, err = bundlesBeside(name); err != nil {
		return nil, err
	}
	if src.Name == "SKILL.md" {
		if siblings, _ := os.ReadDir(filepath.Dir(abs)); len(siblings) > 1 {
			b.notify("reading only SKILL.md; name its folder to include the files beside it")
		}
	}
	return src, nil
}

// stage copies r to a file of the sandbox. The caller bounds r.
func (b *sandbox) stage(ctx context.Context, r io.Reader) (*io.SectionReader, error) {
	file, err := b.create("staged-" + strconv.Itoa(len(b.staged)))
	if err != nil {
		return nil, diskError(err)
	}
	b.staged = append(b.staged, file)
	size, err := io.Copy(file, contextReader{ctx, r})
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "write" {
		return nil, diskError(err)
	}
	return io.NewSectionReader(file, 0, size), err
}

// discard frees the staged files from the given one on, so that a source of many
// downloads does not hold a descriptor for each.
func (b *sandbox) discard(from int) {
	for _, file := range b.staged[from:] {
		_ = file.Close()
		_ = b.root.Remove(filepath.Base(file.Name())) // It goes with the sandbox otherwise.
	}
	b.staged = b.staged[:from]
}

// unpack turns a payload into a source of kind "archive" or "file".
func (b *sandbox) unpack(ctx context.Context, p payload) (*Source, error) {
	src, err := b.unpackEntries(ctx, p)
	if err != nil {
		return nil, err
	}
	return b.finish(src)
}

// finish gives src the entries that have been added.
func (b *sandbox) finish(src *Source) (*Source, error) {
	files, err := b.build()
	if err != nil {
		return nil, err
	}
	src.files = files
	return src, nil
}

func (b *sandbox) unpackEntries(ctx context.Context, p payload) (*Source, error) {
	base := path.Base(p.name)
	if p.Size() == 0 {
		return nil, failf("nothing to read: %s is empty", base).hint("check that it was saved or downloaded in full")
	}
	sum, err := digest(contextReader{ctx, p.reader()})
	if err != nil {
		return nil, err
	}
	src := &Source{Name: base, Origin: Origin{Kind: "file", Digest: fmt.Sprintf("sha256:%x", sum)}}
	src.evidence.Artifact = p.SectionReader

	isArchive, err := b.addPayload(ctx, p)
	if err != nil || !isArchive {
		return src, err
	}
	src.Origin.Kind = "archive"
	src.Name = cmp.Or(b.unwrap(), trimArchiveSuffix(base), base)
	// One file can be a valid archive to us and a script or a prompt to its user.
	if slices.Contains([]string{".md", ".mdc", ".sh", ".bash", ".ps1"}, strings.ToLower(path.Ext(base))) {
		err = b.addFile(ctx, base, p)
	}
	return src, err
}

// addPayload adds the entries of an archive, or else the file itself.
func (b *sandbox) addPayload(ctx context.Context, p payload) (isArchive bool, err error) {
	defer b.discard(len(b.staged))
	b.packed += p.Size()
	isArchive, err = b.extract(ctx, p)
	return isArchive, explain(err, func(err error) error { return damaged(path.Base(p.name), err) })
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
	content, err := b.stage(ctx, buffered)
	if err != nil {
		return false, err
	}
	name := strings.TrimSuffix(strings.TrimSuffix(p.name, ".gz"), ".bz2")
	inner := payload{content, name, p.mode}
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
