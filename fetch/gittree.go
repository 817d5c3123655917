package fetch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// skippedFactor bounds the entries outside the wanted folder, as a multiple
	// of Limits.Files: a few tree objects can list billions of paths.
	skippedFactor = 10
	// maxPointerBytes is the largest file that Git LFS takes for a pointer.
	maxPointerBytes = 1024
)

// An object is one line of "git ls-tree".
type object struct {
	kind, id string
	mode     fs.FileMode
	size     int64
	path     string // from the root of the repository
	entry    *entry
}

// readTree adds the part of commit at subdir, a folder or a file, to the sandbox.
func (r *remote) readTree(ctx context.Context, commit, subdir string) error {
	var blobs, attributes []object
	found, skipped := subdir == "", 0
	err := r.listTree(ctx, commit, func(o object) error {
		if strings.EqualFold(path.Base(o.path), ".gitattributes") && o.mode.IsRegular() {
			attributes = append(attributes, o)
		}
		name, inside := within(subdir, o.path)
		if _, leadsThere := within(o.path, subdir); leadsThere && subdir != "" {
			if o.kind == "commit" {
				return failf("%s is a submodule, which is not part of this repository", o.path).hint("vet the submodule's own repository")
			}
			if o.mode == modeLink {
				return failf("%s is a link, and links are not followed", o.path).hint("name the folder or file it points to")
			}
		}
		if !inside {
			if skipped++; skipped/skippedFactor > r.box.limits.Files {
				return r.box.limits.tooMany()
			}
			return nil
		}
		if found = true; o.path == subdir && o.kind == "blob" {
			name = rolePath(o.path)
		}
		var err error
		if o.entry, err = r.addObject(name, o); err == nil && o.kind == "blob" {
			blobs = append(blobs, o)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !found {
		return failf("the path %q was not found in %s at commit %.12s", subdir, r.url(), commit).
			hint("check the folder's name and the ref")
	}
	if err := r.readBlobs(ctx, blobs); err != nil {
		return err
	}
	return r.noteRewrites(ctx, blobs, attributes)
}

func (r *remote) addObject(name string, o object) (*entry, error) {
	e, err := r.box.add(name, o.mode, o.size)
	if err != nil {
		return nil, err
	}
	if o.kind == "commit" {
		e.note(noticeSubmodule, fmt.Sprintf("a submodule at commit %s, which was not fetched", o.id))
	}
	// Git never commits such a path: it would write into the clone's own hooks and settings.
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		e.escaped = name
	}
	return e, nil
}

func (r *remote) listTree(ctx context.Context, commit string, visit func(object) error) error {
	return r.stream(ctx, nil, func(out *bufio.Reader) error {
		for {
			line, err := out.ReadSlice(0)
			if errors.Is(err, io.EOF) && len(line) == 0 {
				return nil
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				return failf("a path in the repository is longer than the limit of %d bytes", maxPathBytes)
			}
			if err != nil {
				return err
			}
			o, err := parseObject(string(line[:len(line)-1]))
			if err != nil {
				return err
			}
			if err := visit(o); err != nil {
				return err
			}
		}
	}, "ls-tree", "-r", "-t", "-l", "-z", commit)
}

// parseObject reads "MODE KIND ID SIZE<tab>PATH".
func parseObject(line string) (object, error) {
	meta, name, _ := strings.Cut(line, "\t")
	fields := strings.Fields(meta)
	if len(fields) != 4 {
		return object{}, fmt.Errorf("unexpected line from git: %.100q", line)
	}
	o := object{kind: fields[1], id: fields[2], path: name, mode: modeFile}
	switch fields[0] {
	case "040000", "160000":
		o.mode = modeDir
		return o, nil
	case "120000":
		o.mode = modeLink
	case "100755":
		o.mode = modeExec
	}
	var err error
	if o.size, err = strconv.ParseInt(fields[3], 10, 64); err != nil {
		return object{}, fmt.Errorf("the content of %.200q is missing", name)
	}
	return o, nil
}

func (r *remote) readBlobs(ctx context.Context, blobs []object) error {
	var ids strings.Builder
	for _, o := range blobs {
		ids.WriteString(o.id + "\n")
	}
	return r.stream(ctx, strings.NewReader(ids.String()), func(out *bufio.Reader) error {
		for _, o := range blobs {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			if header != fmt.Sprintf("%s blob %d\n", o.id, o.size) {
				return fmt.Errorf("the content of %.200q is missing", o.path)
			}
			if o.size < maxPointerBytes && o.mode.IsRegular() {
				if content, _ := out.Peek(int(o.size)); isLFSPointer(string(content)) {
					o.entry.note(noticeLFS, "the content is kept in Git LFS and was not fetched")
				}
			}
			if err := r.box.fill(ctx, o.entry, out); err != nil {
				return err
			}
			if _, err := out.Discard(len("\n")); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
}

func isLFSPointer(content string) bool {
	return strings.HasPrefix(strings.TrimSpace(content), "version http") && strings.Contains(content, "\noid sha256:")
}

// noteRewrites marks the files that a checkout would not write as they were
// read. Git does the matching, on an index that holds only the attribute files.
func (r *remote) noteRewrites(ctx context.Context, blobs, attributes []object) error {
	if len(attributes) == 0 {
		return nil
	}
	var index, paths strings.Builder
	for _, o := range attributes {
		fmt.Fprintf(&index, "100644 %s\t%s\x00", o.id, path.Join(path.Dir(o.path), ".gitattributes"))
	}
	if _, err := r.output(ctx, strings.NewReader(index.String()), "update-index", "--add", "--replace", "-z", "--index-info"); err != nil {
		return err
	}
	byPath := map[string]*entry{}
	for _, o := range blobs {
		if o.entry.mode.IsRegular() && o.entry.escaped == "" {
			byPath[o.path] = o.entry
			paths.WriteString(o.path + "\x00")
		}
	}
	return r.stream(ctx, strings.NewReader(paths.String()), func(out *bufio.Reader) error {
		for {
			var record [3]string // path, attribute, value
			for i := range record {
				field, err := out.ReadString(0)
				if errors.Is(err, io.EOF) {
					return nil
				}
				if err != nil {
					return err
				}
				record[i] = field[:len(field)-1]
			}
			if e := byPath[record[0]]; e != nil {
				noteAttribute(e, record[1], record[2])
			}
		}
	}, "-c", "core.ignoreCase=true", "check-attr", "--cached", "-z", "--stdin", "filter", "ident", "working-tree-encoding")
}

func noteAttribute(e *entry, attribute, value string) {
	rule := attribute + "=" + value
	switch {
	case value == "unspecified", value == "unset", value == "":
		return
	case attribute == "working-tree-encoding" && strings.EqualFold(strings.ReplaceAll(value, "-", ""), "utf8"):
		return
	case rule == "filter=lfs" && slices.ContainsFunc(e.notes, func(n note) bool { return n.kind == noticeLFS }):
		return
	case value == "set":
		rule = attribute
	}
	e.note(noticeRewritten, fmt.Sprintf(".gitattributes sets %.100q, so a checkout may differ from the bytes that were read", rule))
}
