// Package setup writes what a project needs to be gated: its policy, its workflow, and
// the record of what it has accepted. It never changes a file that it did not plan to.
package setup

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The files of a project, and the schema that its policy names.
const (
	PolicyFile   = ".vet.json"
	WorkflowFile = ".github/workflows/vet.yml"
	SchemaURL    = "https://raw.githubusercontent.com/skillvet/skillvet/main/docs/policy.schema.json"
)

const (
	policyStart = "{\n  \"$schema\": \"" + SchemaURL + "\",\n  \"version\": 1"
	// EmptyPolicy changes no default.
	EmptyPolicy = policyStart + "\n}\n"
	firstPolicy = policyStart + `,
  "gate": {
    "max_drop": 0,
    "new_findings": {"severity": "medium"}
  }
}
`
)

//go:embed workflow.yml
var workflow string

// State says how a file on disk compares with the one that would be written.
type State int

// The states.
const (
	Absent State = iota
	Same
	Different
)

// A File is one step of a plan.
type File struct {
	// Name is slash-separated and relative to the project.
	Name    string
	Content string
	State   State
}

// Plan examines every file that setting up a project would write. It fails if one of
// them could not be written, or lies behind a link.
func Plan(root string, withWorkflow bool) ([]File, error) {
	files := []File{{Name: PolicyFile, Content: firstPolicy}}
	if withWorkflow {
		files = append(files, File{Name: WorkflowFile, Content: workflow})
	}
	for i := range files {
		if err := files[i].examine(root); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", files[i].Name, err)
		}
	}
	return files, nil
}

func (f *File) examine(root string) error {
	name := ""
	for part := range strings.SplitSeq(f.Name, "/") {
		name = path.Join(name, part)
		switch stat, err := os.Lstat(filepath.Join(root, name)); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case stat.Mode()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a link", name)
		case name != f.Name && !stat.IsDir():
			return fmt.Errorf("%s is not a folder", name)
		case name == f.Name && !stat.Mode().IsRegular():
			return fmt.Errorf("%s is not a file", name)
		}
	}
	data, err := os.ReadFile(filepath.Join(root, f.Name))
	if f.State = Different; bytes.Equal(unix(data), unix([]byte(f.Content))) {
		f.State = Same
	}
	return err
}

// unix undoes what a checkout on Windows does to line endings.
func unix(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
