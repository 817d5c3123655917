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
	appealFits   = 3
)

// runAppeal makes the network of appeal from the first trained one, by teaching it the look-alikes too.
func runAppeal(o options) error {
	random := rand.New(rand.NewPCG(o.seed, 0)) //nolint:gosec // a run has to be repeatable
	data, err := os.ReadFile(o.out)
	if err != nil {
		return err
	}
	weights := stored(data)
	mesh := weights.sieve()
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
	examples, honest := slices.Concat(labelled(passages), slices.Repeat(labelled(alike), alikeRepeats)), mesh.hardest(pages)
	// Fits from one start stay close enough for the mean of their weights to be steadier than any of them.
	var mean *network
	for i := range appealFits {
		start := weights
		n := start.network(random)
		if n.train(examples, honest, appealEpochs, appealRate); mean == nil {
			mean = n
		}
		mean.approach(n, 1/float32(i+1))
	}
	return os.WriteFile(o.appeal, encode(nil, mean), 0o600)
}

// approach moves each weight a share of the way to that of another network.
func (n *network) approach(other *network, share float32) {
	theirs := append(other.dense(), other.own)
	for i, t := range append(n.dense(), n.own) {
		for j := range t.value {
			t.value[j] += share * (theirs[i].value[j] - t.value[j])
		}
	}
}
