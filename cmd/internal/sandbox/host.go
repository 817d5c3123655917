package sandbox

import (
	"io"
	"io/fs"
	"path"
	"slices"
)

// A tree within both limits is sent whole, with the job, and costs no round trip.
const (
	eagerEntries = 512
	eagerBytes   = 4 << 20
)

// A host answers a worker's questions about one tree, and about nothing else.
type host struct {
	fsys fs.FS
	out  *encoder
	// home answers about the user's home folder, in a check that includes it.
	home *host

	// file stays open between the chunks of a large file; next is the question it can answer.
	file fs.File
	next question
	sum  []byte // of the last file to be opened, if its source knows it
}

// anticipate appends the questions that a scan is likely to ask, each with its answer:
// the top of the tree and, if the tree is small, its files.
func (h *host) anticipate() {
	var (
		likely  []question
		entries int
		size    int64
		// While a folder is unlisted, more may be noticed.
		unlisted bool
	)
	for dirs := []string{"."}; len(dirs) > 0; dirs = dirs[1:] {
		h.out.question(question{ask: askList, path: dirs[0]})
		start := h.out.openField()
		list := h.list(dirs[0])
		h.out.closeField(start)

		for _, entry := range list {
			switch name := path.Join(dirs[0], entry.name); {
			case name == ".git":
				// Large, and rarely read. The worker can still ask.
				unlisted = true
			case entry.IsDir():
				dirs = append(dirs, name)
			case entry.mode.IsRegular():
				likely = append(likely, question{ask: askRead, path: name})
				size += min(entry.size, chunkSize)
			}
		}
		if entries += len(list); entries > eagerEntries || size > eagerBytes {
			return
		}
	}
	if !unlisted {
		likely = append(likely, question{ask: askNotices})
	}
	for _, q := range likely {
		h.out.question(q)
		start := h.out.openField()
		h.answer(q)
		h.out.closeField(start)
	}
}

func (h *host) answer(q question) {
	if q.ask&aboutHome != 0 && h.home != nil {
		q.ask &^= aboutHome
		h = h.home
	}
	switch q.ask {
	case askLstat:
		h.out.info(describe(fs.Lstat(h.fsys, q.path)))
	case askList:
		h.list(q.path)
	case askStat:
		h.out.info(describe(fs.Stat(h.fsys, q.path)))
	case askLink:
		target, err := fs.ReadLink(h.fsys, q.path)
		h.out.text(target)
		h.out.err(err)
	case askRead:
		start := h.out.openField()
		err := h.read(q)
		h.out.closeField(start)
		h.out.err(err)
		h.out.text(string(h.sum))
	case askNotices:
		var notices []notice
		if source, ok := h.fsys.(interface{ Notices() []notice }); ok {
			notices = source.Notices()
		}
		h.out.number(uint64(len(notices)))
		for _, n := range notices {
			h.out.text(n.Kind)
			h.out.text(n.Path)
			h.out.text(n.Detail)
		}
	}
}

func (h *host) list(dir string) []info {
	entries, err := fs.ReadDir(h.fsys, dir)
	list := make([]info, len(entries))
	h.out.number(uint64(len(entries)))
	for i, entry := range entries {
		list[i] = describe(entry.Info())
		list[i].name = entry.Name()
		list[i].mode |= entry.Type()
		h.out.info(list[i])
	}
	h.out.err(err)
	return list
}

func describe(stat fs.FileInfo, err error) info {
	if err != nil {
		return info{err: err}
	}
	return info{name: stat.Name(), mode: stat.Mode(), size: stat.Size()}
}

// read appends a chunk of a file. It returns io.EOF when that chunk is the last.
func (h *host) read(q question) error {
	if h.file == nil || h.next != q {
		h.close()
		h.sum = nil
		file, err := h.fsys.Open(q.path)
		if err != nil {
			return err
		}
		h.file = file
		if hashed, ok := file.(interface{ SHA256() []byte }); ok {
			h.sum = hashed.SHA256()
		}
		if _, err := io.CopyN(io.Discard, file, q.offset); err != nil {
			h.close()
			return err
		}
	}
	buf := slices.Grow(h.out.buf, chunkSize)
	room := buf[len(buf) : len(buf)+chunkSize]
	n, err := fill(h.file, room)
	h.out.buf = buf[:len(buf)+n]
	h.next = question{ask: askRead, path: q.path, offset: q.offset + int64(n)}
	if err != nil {
		h.close()
	}
	return err
}

// fill is io.ReadFull, except that it tells the end of a file from a file that was cut
// short, which a decompressor reports as io.ErrUnexpectedEOF.
func fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}

func (h *host) close() {
	if h.file != nil {
		h.file.Close()
		h.file = nil
	}
}
