//go:build !linux && !darwin

package install

import "errors"

func exchange(int, string, int, string) error { return errors.ErrUnsupported }
