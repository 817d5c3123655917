//go:build !linux

package sandbox

func useHugePages() {}
