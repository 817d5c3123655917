// Package lock reads, writes and verifies lockfiles.
package lock
