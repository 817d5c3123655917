package corpus

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// storePrefix starts the name of each executable's folder, and holds the format's version.
	storePrefix = "reports-v1-"
	// keepUnused is how long the folder of another executable outlives its last use.
	keepUnused = 7 * 24 * time.Hour
	// memoryBytes bounds what a run without a cache folder remembers.
	memoryBytes = 16 << 20
)

// A store keeps values on a best-effort basis. get returns nil for one that it does not have.
type store interface {
	get(key) []byte
	put(key, []byte)
	close()
}

func newStore(opts Options) store {
	if opts.Cache != "" {
		disk, err := openDisk(opts)
		if err == nil {
			return disk
		}
		opts.notify(fmt.Sprintf("running without a cache: %v", err))
	}
	return &memoryStore{values: map[key][]byte{}}
}

func (o Options) notify(message string) {
	if o.Fetch.Notify != nil {
		o.Fetch.Notify(message)
	}
}

type memoryStore struct {
	mu     sync.Mutex
	values map[key][]byte
	size   int
}

func (m *memoryStore) get(k key) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[k]
}

func (m *memoryStore) put(k key, value []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += len(value); m.size > memoryBytes {
		clear(m.values)
		m.size = len(value)
	}
	m.values[k] = value
}

func (*memoryStore) close() {}

// A diskStore appends its values to one file, since making a file costs more than a small scan.
// Each starts with a digest of its key and itself, and has a line in an index. One that is torn,
// damaged or in the wrong place is absent, so several processes can write with no lock.
type diskStore struct {
	warn func(string)
	once sync.Once

	mu            sync.Mutex
	values, index *os.File
	places        map[key]place
	// lines wait for the index. If the run is killed, their values are only scanned again.
	lines []byte
}

type place struct{ offset, size int64 }

// maxValue is more than any report takes. It keeps a damaged index from claiming memory.
const maxValue = 256 << 20

// maxWaiting is how many bytes are gathered for one write to the index.
const maxWaiting = 2 << 10

func openDisk(opts Options) (*diskStore, error) {
	program, err := executableID()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(opts.Cache, storePrefix+program)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Times decide only what is thrown away, and failing to tidy harms nothing.
	now := time.Now()
	_ = os.Chtimes(dir, now, now)
	others, _ := os.ReadDir(opts.Cache)
	for _, other := range others {
		if info, err := other.Info(); err == nil && strings.HasPrefix(other.Name(), storePrefix) && now.Sub(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(opts.Cache, other.Name()))
		}
	}
	d := &diskStore{warn: opts.notify, places: map[key]place{}}
	const flags = os.O_RDWR | os.O_CREATE | os.O_APPEND
	if d.values, err = os.OpenFile(filepath.Join(dir, "values"), flags, 0o600); err != nil {
		return nil, err
	}
	if d.index, err = os.OpenFile(filepath.Join(dir, "index"), flags, 0o600); err != nil {
		return nil, errors.Join(err, d.values.Close())
	}
	lines := bufio.NewScanner(d.index)
	for lines.Buffer(nil, maxValue); lines.Scan(); {
		var record [sha256.Size + 16]byte
		if line := lines.Bytes(); len(line) == 2*len(record) {
			if _, err := hex.Decode(record[:], line); err == nil {
				at := record[sha256.Size:]
				d.places[key(record[:])] = place{int64(binary.BigEndian.Uint64(at)), int64(binary.BigEndian.Uint64(at[8:]))}
			}
		}
	}
	return d, nil
}

func (d *diskStore) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = d.flush() // Whatever was lost will be scanned again.
	_ = d.values.Close()
	_ = d.index.Close()
}

func seal(k key, value []byte) []byte {
	h := sha256.New()
	h.Write(k[:])
	h.Write(value)
	return h.Sum(nil)
}

func (d *diskStore) get(k key) []byte {
	d.mu.Lock()
	at := d.places[k]
	d.mu.Unlock()
	if at.size < sha256.Size || at.size > maxValue {
		return nil
	}
	data := make([]byte, at.size)
	if _, err := d.values.ReadAt(data, at.offset); err != nil || !bytes.Equal(data[:sha256.Size], seal(k, data[sha256.Size:])) {
		return nil
	}
	return data[sha256.Size:]
}

func (d *diskStore) put(k key, value []byte) {
	if err := d.append(k, append(seal(k, value), value...)); err != nil {
		d.once.Do(func() { d.warn(fmt.Sprintf("cannot write to the cache: %v", err)) })
	}
}

func (d *diskStore) append(k key, data []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, err := d.values.Write(data); err != nil {
		return err
	}
	end, err := d.values.Seek(0, io.SeekCurrent) // Another process may have written first.
	if err != nil {
		return err
	}
	at := place{end - int64(len(data)), int64(len(data))}
	d.places[k] = at
	// The line break goes first, to end a line that was torn.
	record := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(k[:], uint64(at.offset)), uint64(at.size))
	if d.lines = hex.AppendEncode(append(d.lines, '\n'), record); len(d.lines) < maxWaiting {
		return nil
	}
	return d.flush()
}

func (d *diskStore) flush() error {
	_, err := d.index.Write(d.lines)
	d.lines = d.lines[:0]
	return err
}

// executableID stands for the rules: any change to the program gives another.
func executableID() (string, error) {
	name := "/proc/self/exe" // It is the running program even after an upgrade.
	if _, err := os.Stat(name); err != nil || runtime.GOOS != "linux" {
		if name, err = os.Executable(); err != nil {
			return "", err
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// The linker writes a digest of the whole file near its start. Without one, all of it is read.
	head := make([]byte, 8<<10)
	if _, err := io.ReadFull(file, head); err != nil {
		return "", err
	}
	h := sha256.New()
	if h.Write(head); !regexp.MustCompile(`(/[\w-]{20}){3}`).Match(head) {
		if _, err := io.Copy(h, file); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:12]), nil
}
