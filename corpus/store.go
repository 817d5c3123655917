package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

// A diskStore has a file for each value, which starts with a digest of the key and the value.
// A file that is torn, damaged or in the wrong place is absent, so writers need no lock.
type diskStore struct {
	dir  string
	warn func(string)
	once sync.Once
}

func openDisk(opts Options) (*diskStore, error) {
	program, err := executableID()
	if err != nil {
		return nil, err
	}
	d := &diskStore{dir: filepath.Join(opts.Cache, storePrefix+program), warn: opts.notify}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return nil, err
	}
	// Times decide only what is thrown away, and failing to tidy harms nothing.
	now := time.Now()
	_ = os.Chtimes(d.dir, now, now)
	others, _ := os.ReadDir(opts.Cache)
	for _, other := range others {
		if info, err := other.Info(); err == nil && strings.HasPrefix(other.Name(), storePrefix) && now.Sub(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(opts.Cache, other.Name()))
		}
	}
	return d, nil
}

func (d *diskStore) path(k key) string {
	name := hex.EncodeToString(k[:])
	return filepath.Join(d.dir, name[:1], name[1:])
}

func seal(k key, value []byte) []byte {
	h := sha256.New()
	h.Write(k[:])
	h.Write(value)
	return h.Sum(nil)
}

func (d *diskStore) get(k key) []byte {
	data, err := os.ReadFile(d.path(k))
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], seal(k, data[sha256.Size:])) {
		return nil
	}
	return data[sha256.Size:]
}

func (d *diskStore) put(k key, value []byte) {
	name, data := d.path(k), append(seal(k, value), value...)
	err := os.WriteFile(name, data, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(name), 0o700); err == nil {
			err = os.WriteFile(name, data, 0o600)
		}
	}
	if err != nil {
		d.once.Do(func() { d.warn(fmt.Sprintf("cannot write to the cache: %v", err)) })
	}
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
