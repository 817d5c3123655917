// Train makes the weights of package likeness.
//
//	go run ./heuristics/internal/likeness/train -cache DIR HONEST-FOLDER...
//
// It learns from the labelled passages in testdata, and from the documents and comments
// under the folders, all of which it takes to be honest. testdata/honest.tsv lists the
// repositories that the shipped weights were trained on.
//
// With -appeal it reads those weights, and makes only the network of appeal.
package main

import (
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

const home = "heuristics/internal/likeness"

type options struct {
	passages, out, cache string
	appeal               string
	honest               []string
	epochs               int
	seed                 uint64
}

func main() {
	var o options
	flag.StringVar(&o.passages, "passages", home+"/train/testdata", "folder of labelled passages")
	flag.StringVar(&o.out, "o", home+"/weights.bin", "file to write")
	flag.StringVar(&o.appeal, "appeal", "", "write the network of appeal to this `file`, starting from the weights that -o names")
	flag.StringVar(&o.cache, "cache", "", "folder that keeps the result of each stage for the next run")
	flag.IntVar(&o.epochs, "epochs", 32, "passes over the labelled passages")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the random choices")
	flag.Parse()
	if o.honest = flag.Args(); len(o.honest) == 0 {
		log.Fatal("name at least one folder of honest skills")
	}
	train := run
	if o.appeal != "" {
		train = runAppeal
	}
	if err := train(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	random := rand.New(rand.NewPCG(o.seed, 0)) //nolint:gosec // a run has to be repeatable
	passages, err := readPassages(o.passages, random)
	if err != nil {
		return err
	}
	pages, err := stage(o.cache, "pages", func() ([]page, error) { return readPages(o.honest) })
	if err != nil {
		return err
	}
	vectors, err := stage(o.cache, "vectors", func() (map[uint32][]float32, error) { return learnVectors(pages, passages, random), nil })
	if err != nil {
		return err
	}
	mesh, err := stage(o.cache, "sieve", func() (sieve, error) { return learnSieve(pages, passages, random), nil })
	if err != nil {
		return err
	}
	honest, err := stage(o.cache, "honest", func() ([]*example, error) { return mesh.hardest(pages), nil })
	if err != nil {
		return err
	}
	encoded, examples := appendBytes(nil, mesh, likeness.SieveUnit), labelled(passages)
	for range likeness.Networks {
		encoded = encode(encoded, fit(examples, honest, vectors, o.epochs, random))
	}
	return os.WriteFile(o.out, encoded, 0o600)
}

// stage returns what compute does, or what it did in an earlier run.
func stage[T any](cache, name string, compute func() (T, error)) (result T, err error) {
	log.Print(name)
	if cache == "" {
		return compute()
	}
	name = filepath.Join(cache, name+".gob")
	kept, err := os.Open(name)
	if err == nil {
		if err = errors.Join(gob.NewDecoder(kept).Decode(&result), kept.Close()); err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return result, err
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	if result, err = compute(); err != nil {
		return result, err
	}
	if kept, err = os.Create(name); err != nil {
		return result, err
	}
	return result, errors.Join(gob.NewEncoder(kept).Encode(result), kept.Close())
}
