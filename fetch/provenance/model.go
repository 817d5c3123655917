package provenance

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	modelFile      = "skill.oms.sig"
	modelPredicate = "https://model_signing/signature/v1.0"

	maxModelBytes = 32 << 20
	maxLinkHops   = 40
)

var errTooLarge = errors.New("it is larger than the limit of 32 MiB")

// A model is the predicate of an OpenSSF model signature: the files of a folder.
type model struct {
	Serialization struct {
		Method        string   `json:"method"`
		HashType      string   `json:"hash_type"`
		IgnorePaths   []string `json:"ignore_paths"`
		AllowSymlinks bool     `json:"allow_symlinks"`
	} `json:"serialization"`
	Resources []struct {
		Name   string `json:"name"`
		Digest string `json:"digest"`
	} `json:"resources"`
}

// signedFolders finds the folders around and in dir that have a signature. It does not look
// inside a skill, so an unsigned one costs two lookups and no listing.
func signedFolders(ctx context.Context, src fs.FS, dir string) (dirs []string) {
	holds := func(dir, name string) bool {
		_, err := fs.Lstat(src, path.Join(dir, name))
		return err == nil
	}
	for outer := dir; outer != path.Dir(outer); {
		if outer = path.Dir(outer); holds(outer, modelFile) {
			dirs = append(dirs, outer)
		}
	}
	if holds(dir, "SKILL.md") {
		if holds(dir, modelFile) {
			dirs = append(dirs, dir)
		}
		return dirs
	}
	for queue := []string{dir}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		entries, _ := fs.ReadDir(src, queue[0]) // The scan reports a folder that cannot be listed.
		has := func(name string) bool {
			return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
		}
		if has(modelFile) {
			dirs = append(dirs, queue[0])
		}
		if has("SKILL.md") {
			continue
		}
		for _, e := range entries {
			if e.IsDir() && e.Name() != ".git" && e.Name() != "node_modules" {
				queue = append(queue, path.Join(queue[0], e.Name()))
			}
		}
	}
	return dirs
}

// folder checks the signature that lies in dir.
func (v *Verifier) folder(ctx context.Context, src fs.FS, dir string) Signature {
	result := Signature{Path: dir, Place: path.Join(dir, modelFile)}
	switch s, err := readSigned(src, result.Place); {
	case err != nil:
		result.fail(err)
	case s.GetDsseEnvelope() == nil:
		result.fail(errors.New("it is not a model signature"))
	default:
		v.checkFolder(ctx, src, s, &result)
	}
	return result
}

func readSigned(src fs.FS, name string) (*signed, error) {
	file, err := openRegular(src, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxModelBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxModelBytes {
		return nil, errTooLarge
	}
	return parseSigned(data)
}

// checkFolder checks the signer, and then the files even if the signer is unknown.
func (v *Verifier) checkFolder(ctx context.Context, src fs.FS, s *signed, result *Signature) {
	if v.checkSigner(s, nil, result); result.Status == invalid {
		return
	}
	if kind := s.statement.PredicateType; kind != modelPredicate && strings.HasPrefix(kind, "https://model_signing/") {
		result.Identity, result.Issuer = "", ""
		result.doubt("it is in the format %.100q, which is not supported, so the files were not compared", kind)
		return
	}
	var m model
	if s.statement.PredicateType != modelPredicate || json.Unmarshal(s.statement.Predicate, &m) != nil {
		result.fail(fmt.Errorf("it signs %.100q, not the files of a folder", s.statement.PredicateType))
		return
	}
	if how := m.Serialization; how.Method != "files" || how.HashType != "sha256" {
		// The signer is proven only of the list, which may be another folder's.
		result.Identity, result.Issuer = "", ""
		result.doubt("it hashes %.20q with %.20q, which is not supported, so the files were not compared", how.Method, how.HashType)
		return
	}
	want, err := m.files(s.statement)
	if err == nil {
		err = m.compare(ctx, src, want, result)
	}
	var counts []string
	for i, files := range [][]string{result.Changed, result.Missing, result.Added} {
		if slices.Sort(files); len(files) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(files), []string{"changed", "missing", "added"}[i]))
		}
	}
	if err == nil && counts != nil {
		err = errors.New("the files differ from those that were signed: " + strings.Join(counts, ", "))
	}
	if err != nil {
		result.fail(err)
	}
}

// files returns the digest of each file by name. The subject is the digest of those
// digests in the order listed, which is not always sorted.
func (m model) files(s statement) (map[string]string, error) {
	want, all := map[string]string{}, sha256.New()
	for _, resource := range m.Resources {
		sum, err := hex.DecodeString(resource.Digest)
		if _, twice := want[resource.Name]; err != nil || len(sum) != sha256.Size || twice || !fs.ValidPath(resource.Name) {
			return nil, fmt.Errorf("its entry for %.200q is not valid", resource.Name)
		}
		all.Write(sum)
		want[resource.Name] = hex.EncodeToString(sum)
	}
	if len(want) == 0 || len(s.Subject) != 1 || s.Subject[0].Digest["sha256"] != hex.EncodeToString(all.Sum(nil)) {
		return nil, errors.New("its list of files is empty or does not match its subject")
	}
	return want, nil
}

func (m model) compare(ctx context.Context, src fs.FS, want map[string]string, result *Signature) error {
	dir, evidence := result.Path, evidenceOf(src)
	err := fs.WalkDir(src, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		inner := strings.TrimPrefix(name, dir+"/")
		sum, listed := want[inner]
		switch {
		case name == dir:
		case listed:
			if delete(want, inner); !m.hasDigest(ctx, src, name, sum) {
				result.Changed = append(result.Changed, name)
			}
		case entry.IsDir() && inner == ".git" && m.ignores(inner):
			result.LeftOut = append(result.LeftOut, name)
			return fs.SkipDir
		case entry.IsDir(), inner == modelFile, slices.Contains(evidence.Bookkeeping, name):
		case m.ignores(inner), slices.Contains(evidence.Added, name):
			result.LeftOut = append(result.LeftOut, name)
		default:
			result.Added = append(result.Added, name)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the files cannot all be read: %w", err)
	}
	for name := range want {
		result.Missing = append(result.Missing, path.Join(dir, name))
	}
	return nil
}

func (m model) ignores(name string) bool {
	return slices.ContainsFunc(m.Serialization.IgnorePaths, func(ignored string) bool {
		return strings.HasPrefix(name+"/", path.Clean(ignored)+"/")
	})
}

// hasDigest follows a link only if the signer allowed links, and never out of the source.
func (m model) hasDigest(ctx context.Context, src fs.FS, name, want string) bool {
	for hops := 0; m.Serialization.AllowSymlinks && hops < maxLinkHops; hops++ {
		target, err := fs.ReadLink(src, name)
		// Join would drop "other/..", where the kernel follows other first.
		if err != nil || path.IsAbs(target) || path.Clean(target) != strings.TrimPrefix(target, "./") {
			break
		}
		name = path.Join(path.Dir(name), target)
	}
	file, err := openRegular(src, name)
	if err != nil {
		return false
	}
	defer file.Close()
	if hashed, ok := file.(interface{ SHA256() []byte }); ok {
		return hex.EncodeToString(hashed.SHA256()) == want
	}
	hash := sha256.New()
	for n, buf := 0, make([]byte, 8<<10); err == nil && ctx.Err() == nil; {
		n, err = file.Read(buf)
		hash.Write(buf[:n])
	}
	return errors.Is(err, io.EOF) && hex.EncodeToString(hash.Sum(nil)) == want
}

// openRegular refuses a link or a pipe, which some file systems would follow or wait on.
func openRegular(src fs.FS, name string) (fs.File, error) {
	stat, err := fs.Lstat(src, name)
	if err != nil {
		return nil, err
	}
	if !stat.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return src.Open(name)
}
