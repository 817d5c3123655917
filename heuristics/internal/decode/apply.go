package decode

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	// maxInflated is the most that one compressed value may grow to.
	maxInflated = 8 << 20
	// maxRatio keeps the work on many small bombs linear in their size.
	maxRatio = 200

	gitBase85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
)

// Apply undoes one codec: base64, base32, base85, hex, rot13, inflate (gzip, zlib or
// raw), bzip2, utf16 or percent. The result may be binary. It returns false for an
// unknown codec, for data that is not in it, and when the result would pass a limit.
func Apply(codec, data string) (string, bool) {
	var out []byte
	var err error
	switch codec {
	case "base64":
		out, err = fromBase64(data)
	case "base32":
		out, err = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(without(data, "= \t\r\n")))
	case "base85":
		out, err = fromBase85(data)
	case "hex":
		out, err = hex.DecodeString(without(strings.ReplaceAll(strings.ReplaceAll(data, "0x", ""), `\x`, ""), ":, \t\r\n"))
	case "rot13":
		return rot13(data), true
	case "inflate":
		out, err = inflate([]byte(data))
	case "bzip2":
		out, err = drain(bzip2.NewReader(strings.NewReader(data)), len(data))
	case "utf16":
		out, err = fromUTF16([]byte(data))
	case "percent":
		return fromPercent(data), true
	default:
		return "", false
	}
	if err != nil {
		return "", false
	}
	return string(out), true
}

func without(s, drop string) string {
	var skip [256]bool
	for i := range len(drop) {
		skip[drop[i]] = true
	}
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		if !skip[s[i]] {
			out = append(out, s[i])
		}
	}
	return string(out)
}

func fromBase64(s string) ([]byte, error) {
	s = without(s, "= \t\r\n")
	if strings.ContainsAny(s, "-_") {
		return base64.RawURLEncoding.DecodeString(s)
	}
	return base64.RawStdEncoding.DecodeString(s)
}

// fromBase85 reads both alphabets, Ascii85 and the one of git and Python's b85decode.
// They overlap, so the reading that makes sense wins.
func fromBase85(s string) ([]byte, error) {
	adobe, err := io.ReadAll(ascii85.NewDecoder(strings.NewReader(strings.TrimSuffix(strings.TrimPrefix(s, "<~"), "~>"))))
	if err == nil && (readable(adobe) || compression(adobe) != "") {
		return adobe, nil
	}
	digits := []byte(without(s, " \t\r\n"))
	for i, c := range digits {
		n := strings.IndexByte(gitBase85, c)
		if n < 0 {
			return adobe, err
		}
		digits[i] = '!' + byte(n) //nolint:gosec // n is below 85
	}
	return io.ReadAll(ascii85.NewDecoder(bytes.NewReader(digits)))
}

func fromUTF16(data []byte) ([]byte, error) {
	order := unicode.LittleEndian
	if len(data) > 1 && data[0] == 0 && data[1] != 0 {
		order = unicode.BigEndian
	}
	return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
}

// fromPercent leaves a malformed escape alone, as Python's unquote does.
func fromPercent(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' {
			if v, n := digits(s[i+1:], 16, 2); n == 2 {
				c = byte(v) //nolint:gosec // two hex digits
				i += 2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func rot13(s string) string {
	out := []byte(s)
	for i, c := range out {
		switch {
		case !isLetter(c):
		case c|0x20 < 'n':
			out[i] += 13
		default:
			out[i] -= 13
		}
	}
	return string(out)
}

// compression names the format whose header data starts with.
func compression(data []byte) string {
	switch {
	case len(data) < 4:
	case data[0] == 0x1f && data[1] == 0x8b:
		return "gzip"
	case data[0] == 0x78 && (0x7800+int(data[1]))%31 == 0 && data[1]&0x20 == 0:
		return "zlib"
	case string(data[:3]) == "BZh" && isDigit(data[3]):
		return "bzip2"
	}
	return ""
}

func inflate(data []byte) ([]byte, error) {
	var r io.Reader
	var err error
	switch in := bytes.NewReader(data); compression(data) {
	case "gzip":
		r, err = gzip.NewReader(in)
	case "zlib":
		r, err = zlib.NewReader(in)
	default:
		r = flate.NewReader(in)
	}
	if err != nil {
		return nil, err
	}
	return drain(r, len(data))
}

// drain reads what size bytes expand to. With an error it returns what came before it.
func drain(r io.Reader, size int) ([]byte, error) {
	limit := min(maxInflated, size*maxRatio)
	out, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(out) > limit {
		return out[:limit], io.ErrShortBuffer
	}
	return out, err
}

// digits reads a number of up to most digits from the start of s.
func digits(s string, base, most int) (value, n int) {
	for ; n < most && n < len(s) && isHex(s[n]); n++ {
		d := int(s[n] - '0')
		if !isDigit(s[n]) {
			d = int(s[n]|0x20-'a') + 10
		}
		if d >= base {
			break
		}
		value = value*base + d
	}
	return value, n
}
