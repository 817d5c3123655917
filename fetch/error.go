package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"
)

var (
	// errNotAFile marks a URL that gave no file, and so may name a repository.
	errNotAFile = errors.New("not a file")
	// errAbsent is the errNotAFile of a server that answered, and has nothing there for us.
	errAbsent = fmt.Errorf("%w", errNotAFile)
	// errNoRepository marks an address at which git found nothing to talk to.
	errNoRepository = errors.New("no repository")
)

// failure is an error worded for the user.
type failure struct {
	message string
	advice  string
	// kind is a sentinel for errors.Is. It is never the underlying error,
	// whose text may hold credentials.
	kind error
	// status is that of the HTTP reply that failed, or 0.
	status int
}

func failf(format string, args ...any) *failure {
	return &failure{message: fmt.Sprintf(format, args...)}
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

// Hint returns advice for the user, or "".
func (f *failure) Hint() string { return f.advice }

func (f *failure) hint(advice string) *failure {
	f.advice = advice
	return f
}

func (f *failure) is(kind error) *failure {
	f.kind = kind
	return f
}

// statusOf returns the HTTP status that caused err, or 0.
func statusOf(err error) int {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.status
	}
	return 0
}

// explain words err with describe, unless it is already worded.
func explain(err error, describe func(error) error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if err == nil {
		return nil
	}
	return describe(err)
}

// publicError is the one exit for errors, so none can skip scrubbing.
func publicError(err error, source string) error {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = failf("%v", err)
	}
	return &failure{message: scrub(f.message, source), advice: scrub(f.advice, source), kind: f.kind}
}

func interrupted(ctx context.Context) error {
	f, ok := errors.AsType[*failure](context.Cause(ctx))
	if !ok {
		f = failf("the fetch was interrupted: %v", context.Cause(ctx))
	}
	return &failure{message: f.message, advice: f.advice, kind: ctx.Err()}
}

func localError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failf("no such file or folder: %s", name).is(fs.ErrNotExist).
			hint("check the path; a remote source is a URL or owner/repo")
	case errors.Is(err, fs.ErrPermission):
		return failf("cannot read %s: permission denied", name).is(fs.ErrPermission).
			hint("check its owner and mode")
	}
	return failf("cannot read %s: %v", name, withoutPath(err))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

const redacted = "REDACTED"

// redact returns a URL without its credentials, and other text unchanged. It
// works on the text, since a URL that does not parse must not leak either.
func redact(address string) string {
	clean, _ := splitSecrets(address)
	return clean
}

func splitSecrets(address string) (clean string, secrets []string) {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		return address, nil
	}
	if at := userinfoEnd(rest); at >= 0 {
		// The login "git" is no secret, and the address does not work without it.
		if userinfo := rest[:at]; userinfo != "git" || !strings.Contains(scheme, "ssh") {
			user, password, _ := strings.Cut(userinfo, ":")
			if password == "" || password == "x-oauth-basic" {
				password = user // The user name is the token.
			}
			secrets = append(secrets, password)
			rest = rest[at+1:]
		}
	}
	rest, fragment, hasFragment := strings.Cut(rest, "#")
	rest, query, hasQuery := strings.Cut(rest, "?")
	if hasQuery {
		pairs := strings.Split(query, "&")
		for i, pair := range pairs {
			switch key, value, hasValue := strings.Cut(pair, "="); {
			case pair == "" || isPublicParameter(key):
			case hasValue:
				secrets, pairs[i] = append(secrets, value), key+"="+redacted
			default:
				secrets, pairs[i] = append(secrets, key), redacted
			}
		}
		rest += "?" + strings.Join(pairs, "&")
	}
	if hasFragment {
		rest += "#" + fragment
	}
	return scheme + "://" + rest, secrets
}

// userinfoEnd returns the index of the "@" that ends the credentials, or -1.
func userinfoEnd(rest string) int {
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	if _, err := url.Parse("//" + authority[at+1:]); err != nil {
		// No valid host: probably a password with an unescaped "/" or "#".
		return strings.LastIndexByte(rest, '@')
	}
	return at
}

// isPublicParameter lists the harmless query keys, since secret ones go by any name.
func isPublicParameter(key string) bool {
	return slices.Contains([]string{
		"ref", "ref_type", "version", "v", "tag", "branch", "path", "name", "slug", "file", "filename",
		"format", "raw", "download", "inline", "depth",
	}, strings.ToLower(key))
}

// scrub makes text from a server, git or an archive safe to show: no
// credentials, whether from source or the environment, and no control characters.
func scrub(text, source string) string {
	clean, secrets := splitSecrets(source)
	if clean != source {
		text = strings.ReplaceAll(text, source, clean)
	}
	words := strings.Split(text, " ")
	for i, word := range words {
		core := strings.TrimRight(word, `'":,;)`)
		words[i] = redact(core) + word[len(core):]
	}
	text = strings.Join(words, " ")

	const minSecret = 6 // Shorter values would match ordinary words.
	for _, secret := range append(secrets, os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_ENTERPRISE_TOKEN")) {
		decoded, _ := url.PathUnescape(secret)
		for _, form := range []string{secret, decoded} {
			if len(form) >= minSecret {
				text = strings.ReplaceAll(text, form, redacted)
			}
		}
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, text)
}
