package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// These set the exit code and print nothing: all there is to say has been said.
var (
	errGateFailed = errors.New("failed the gate")
	errUsageShown = errors.New("nothing to do")
	errReaderGone = errors.New("the reader closed the pipe")
)

// A hintError is an error with advice on what to do next.
type hintError struct {
	error
	hint string
}

func (e hintError) Unwrap() error { return e.error }
func (e hintError) Hint() string  { return e.hint }

func hinted(hint, format string, args ...any) error {
	return hintError{error: fmt.Errorf(format, args...), hint: hint}
}

func hintOf(err error) string {
	var advice interface{ Hint() string }
	if errors.As(err, &advice) {
		return advice.Hint()
	}
	return ""
}

// cause drops the operation and path from a file error, for a message that names the file itself.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
