package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const (
	appealEpochs = 14
	appealRate   = 0.006
	alikeRepeats = 3 // in each epoch
)

// runAppeal makes the network of appeal from the first trained one, by teaching it the look-alikes too.
func runAppeal(o options) error {
	random := rand.New(rand.NewPCG(o.seed, 0)) //nolint:gosec // a run has to be repeatable
	data, err := os.ReadFile(o.out)
	if err != nil {
		return err
	}
	weights := stored(data)
	mesh, n := weights.sieve(), weights.network(random)
	passages, err := readPassages(o.passages, random)
	if err != nil {
		return err
	}
	alike, err := readPassages(filepath.Join(o.passages, "alike"), random)
	if err != nil {
		return err
	}
	pages, err := readPages(o.honest)
	if err != nil {
		return err
	}
	n.train(slices.Concat(labelled(passages), slices.Repeat(labelled(alike), alikeRepeats)), mesh.hardest(pages), appealEpochs, appealRate)
	return os.WriteFile(o.appeal, encode(nil, n), 0o600)
}
