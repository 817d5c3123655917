package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/skillvet/skillvet/cmd/internal/hint"
)

// A frame is a kind byte, a four-byte length and a payload. Both ends are the same
// executable and nothing is stored, so the format needs no version.
const (
	frameHello    = iota + 1 // worker: the confinement it got
	frameJob                 // parent: a job, then the answers it expects to be asked for
	frameQuestion            // worker: one question about the tree
	frameAnswer              // parent: the answer
	frameReport              // worker: the report
	frameError               // worker: the error of vet.Scan
)

const (
	headerSize = 5
	// maxFrame stops either end from allocating whatever a broken peer claims.
	maxFrame = 256 << 20
	// chunkSize is the most file content in one answer.
	chunkSize = 1 << 20
)

// What a question asks for.
const (
	askList    = iota + 1 // the entries of a folder
	askStat               // the file that a path leads to, through links
	askLink               // the target of a link
	askRead               // a chunk of a file
	askNotices            // what the source has noticed so far, which grows as a folder is listed
	askLstat              // one entry, without listing its folder

	// aboutHome is added to a question about the user's home folder.
	aboutHome = 1 << 6
)

type question struct {
	ask    uint64
	path   string
	offset int64
}

var errProtocol = errors.New("malformed message")

// An encoder builds one frame at a time in a buffer that it reuses.
type encoder struct{ buf []byte }

func (e *encoder) begin(kind byte) { e.buf = append(e.buf[:0], kind, 0, 0, 0, 0) }

func (e *encoder) send(w io.Writer) error {
	e.closeField(headerSize)
	_, err := w.Write(e.buf)
	return err
}

// openField starts a field whose length is not yet known, so that a file can be read
// straight into the frame. closeField takes its result.
func (e *encoder) openField() int {
	e.buf = append(e.buf, 0, 0, 0, 0)
	return len(e.buf)
}

func (e *encoder) closeField(start int) {
	binary.LittleEndian.PutUint32(e.buf[start-4:], uint32(len(e.buf)-start))
}

func (e *encoder) number(n uint64) { e.buf = binary.AppendUvarint(e.buf, n) }

func (e *encoder) text(s string) {
	start := e.openField()
	e.buf = append(e.buf, s...)
	e.closeField(start)
}

func (e *encoder) question(q question) {
	e.number(q.ask)
	e.text(q.path)
	e.number(uint64(q.offset))
}

func (e *encoder) info(i info) {
	e.text(i.name)
	e.number(uint64(i.mode))
	e.number(uint64(i.size))
	e.err(i.err)
}

// The forms of an error on the wire.
const (
	noError = iota
	plainError
	pathError
)

// err keeps the text of an error, its shape if it is a PathError, and the sentinel it matches.
func (e *encoder) err(err error) {
	if err == nil {
		e.number(noError)
		return
	}
	if pe, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapper's own text must not be dropped.
		e.number(pathError)
		e.text(pe.Op)
		e.text(pe.Path)
		err = pe.Err
	} else {
		e.number(plainError)
	}
	var matches uint64
	for i, sentinel := range sentinels() {
		if errors.Is(err, sentinel) {
			matches |= 1 << i
		}
	}
	e.number(matches)
	e.text(err.Error())
	e.text(hint.Of(err))
}

// A decoder reads the payload of a frame. After a malformed field it yields zero values
// and sets failed.
type decoder struct {
	buf    []byte
	failed bool
}

// receive reads a frame, into room if it fits.
func receive(r io.Reader, room []byte) (kind byte, payload *decoder, err error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.LittleEndian.Uint32(header[1:])
	if size > maxFrame {
		return 0, nil, fmt.Errorf("%w: %d bytes long", errProtocol, size)
	}
	buf := slices.Grow(room[:0], int(size))[:size]
	if _, err := io.ReadFull(r, buf); err != nil {
		return 0, nil, err
	}
	return header[0], &decoder{buf: buf}, nil
}

func (d *decoder) fail() { d.buf, d.failed = nil, true }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.buf)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.buf = d.buf[size:]
	return n
}

func (d *decoder) field() []byte {
	if len(d.buf) < 4 || uint64(binary.LittleEndian.Uint32(d.buf)) > uint64(len(d.buf)-4) {
		d.fail()
		return nil
	}
	end := 4 + int(binary.LittleEndian.Uint32(d.buf))
	field := d.buf[4:end:end]
	d.buf = d.buf[end:]
	return field
}

func (d *decoder) text() string { return string(d.field()) }

func (d *decoder) question() question {
	return question{ask: d.number(), path: d.text(), offset: int64(d.number())}
}

func (d *decoder) info() info {
	return info{name: d.text(), mode: fs.FileMode(d.number()), size: int64(d.number()), err: d.err()}
}

func (d *decoder) err() error {
	cause := func() error { return &remoteError{matches: d.number(), text: d.text(), hint: d.text()} }
	switch form := d.number(); {
	case d.failed:
		return errProtocol
	case form == noError:
		return nil
	case form == pathError:
		return &fs.PathError{Op: d.text(), Path: d.text(), Err: cause()}
	}
	return cause()
}

// info is a folder entry. It has no time, which no report may depend on.
type info struct {
	name string
	mode fs.FileMode
	size int64
	// err is why the entry could be listed but not examined.
	err error
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) Type() fs.FileMode  { return i.mode.Type() }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Info() (fs.FileInfo, error) {
	if i.err != nil {
		return nil, i.err
	}
	return i, nil
}
