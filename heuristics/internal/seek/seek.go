// Package seek finds the few places in a text that deserve a closer look, faster than
// a loop over its bytes.
package seek

// Four returns the four bytes at text[at], the first as the lowest.
func Four(text string, at int) uint32 {
	s := text[at : at+4]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// Eight is Four for eight bytes.
func Eight(text string, at int) uint64 {
	s := text[at : at+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
