package corpus

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"time"
)

const (
	journalHeader = "vet journal 1\n"
	// journalLife is how long a remote entry is taken not to have moved.
	journalLife = 24 * time.Hour
)

// A journal spares a resumed run its fetches; the cache spares it the scans of local entries.
// After the header, each line is an entry's id, a checksum, a Unix time and a result.
// A nil journal holds nothing.
type journal struct {
	name string
	warn func(string)
	// run stands for all that the results depend on, apart from the entries.
	run key
	// seen counts the entries of one spelling: a marketplace can give two the same name.
	seen map[key]int
	// earlier says where the lines of previous runs are.
	earlier map[key]extent

	mu     sync.Mutex
	file   *os.File
	broken bool
}

type extent struct{ offset, size int64 }

func openJournal(opts Options) *journal {
	if opts.Journal == "" {
		return nil
	}
	settings := settingsOf(opts)
	program, err := executableID()
	j := &journal{
		name: opts.Journal, warn: opts.notify, seen: map[key]int{}, earlier: map[key]extent{},
		run: keyOf(program, settings[:], strconv.FormatBool(opts.Fetch.AllowPrivate)),
	}
	if err == nil {
		err = j.read()
	}
	if err != nil {
		j.close()
		j.giveUp(err)
		return nil
	}
	return j
}

func (j *journal) giveUp(err error) {
	j.broken = true
	j.warn(fmt.Sprintf("this run cannot be resumed: %v", err))
}

func (j *journal) read() error {
	file, err := os.OpenFile(j.name, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	j.file = file
	lines := bufio.NewReader(file)
	switch header, _ := lines.ReadString('\n'); header {
	case journalHeader:
	case "":
		_, err := file.WriteString(journalHeader)
		return err
	default:
		return fmt.Errorf("%s is not a journal of this version", j.name)
	}
	for offset := int64(len(journalHeader)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			// A kill can leave half a line, which must not run into the next.
			if len(line) > 0 {
				_, err = file.WriteString("\n")
				return err
			}
			return nil
		}
		var id key
		if size := hex.EncodedLen(len(id)); len(line) > size {
			if _, err := hex.Decode(id[:], line[:size]); err == nil {
				j.earlier[id] = extent{offset, int64(len(line))}
			}
		}
		offset += int64(len(line))
	}
}

// identify must be called for the entries in their order.
func (j *journal) identify(source, skill string) key {
	if j == nil {
		return key{}
	}
	id := keyOf(j.run[:], source, skill)
	j.seen[id]++
	return keyOf(id[:], strconv.Itoa(j.seen[id]))
}

func (j *journal) find(id key) (result Result, ok bool) {
	if j == nil || j.earlier[id].size == 0 {
		return result, false
	}
	line := make([]byte, j.earlier[id].size)
	if _, err := j.file.ReadAt(line, j.earlier[id].offset); err != nil {
		return result, false
	}
	fields := bytes.SplitN(line, []byte(" "), 3)
	if len(fields) < 3 || string(fields[1]) != hex.EncodeToString(seal(id, fields[2])) {
		return result, false
	}
	stamp, text, _ := bytes.Cut(fields[2], []byte(" "))
	seconds, _ := strconv.ParseInt(string(stamp), 10, 64)
	ok = time.Since(time.Unix(seconds, 0)).Abs() < journalLife && result.UnmarshalJSON(text) == nil
	result.Reused = true
	return result, ok
}

func (j *journal) add(id key, result Result) {
	if j == nil {
		return
	}
	text, err := result.MarshalJSON()
	body := fmt.Appendf(nil, "%d %s\n", time.Now().Unix(), text)
	line := fmt.Appendf(nil, "%x %x %s", id, seal(id, body), body)

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken {
		return
	}
	if err == nil && j.file == nil {
		j.file, err = os.OpenFile(j.name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
		line = append([]byte(journalHeader), line...)
	}
	if err == nil {
		_, err = j.file.Write(line)
	}
	if err != nil {
		j.giveUp(err)
	}
}

func (j *journal) close() {
	if j != nil && j.file != nil {
		j.file.Close()
	}
}
