package install

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// tryExclusive holds an unshared file that goes when it is closed. It returns nil if another run holds it.
func tryExclusive(dir string) (*os.File, error) {
	name := filepath.Join(dir, workDir+".lock")
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(wide, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS,
		windows.FILE_FLAG_DELETE_ON_CLOSE|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_DELETE_PENDING) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), name), nil
}
