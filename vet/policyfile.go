package vet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/vet/internal/doc"
)

// ParsePolicy reads a .vet.json file. It is strict: a missing version, or a key that is
// unknown, repeated or of the wrong type, is an error that gives the line.
func ParsePolicy(data []byte) (Policy, error) {
	text, ok := heuristics.Text(data)
	if !ok {
		return Policy{}, errors.New("the policy is not a text file")
	}
	if strings.TrimSpace(text) == "" {
		return Policy{}, &hintError{errors.New("the policy is empty"), smallestPolicy}
	}
	root, err := doc.JSON(text)
	if err != nil {
		return Policy{}, err
	}
	var p Policy
	// The version comes first, since a later one may explain the keys that are unknown.
	switch version := root.Get("version"); {
	case root.Kind != doc.Map:
		return Policy{}, &hintError{errorAt(root, errors.New("the policy must be an object")), smallestPolicy}
	case version == nil:
		return Policy{}, &hintError{errorAt(root, errors.New(`the policy has no "version"`)), smallestPolicy}
	default:
		if err := integer(&p.Version, checkVersion)(version); err != nil {
			return Policy{}, err
		}
	}
	err = object(
		member{"$schema", word(new(string), nil)},
		member{"version", integer(&p.Version, checkVersion)},
		member{"gate", object(
			member{"fail_on", word(&p.Gate.FailOn, checkFailOn)},
			member{"fail_under", integer(&p.Gate.FailUnder, checkFailUnder)},
		)},
		member{"trusted_domains", words(&p.TrustedDomains, checkDomain)},
		member{"disabled_rules", words(&p.DisabledRules, checkRuleID)},
		member{"check", p.Lint.decoder()},
	)(root)
	if err != nil {
		return Policy{}, err
	}
	return p, nil
}

const smallestPolicy = `the smallest policy is {"version": 1}`

// A decoder checks a value and stores it.
type decoder func(*doc.Node) error

type member struct {
	key    string
	decode decoder
}

func object(members ...member) decoder {
	return func(n *doc.Node) error {
		if n.Kind != doc.Map {
			return wrongType(n, "an object")
		}
		var keys, seen []string
		for _, m := range members {
			keys = append(keys, m.key)
		}
		for _, child := range n.Children {
			i := slices.Index(keys, child.Key)
			if i < 0 {
				return &hintError{errorAt(child, fmt.Errorf("unknown key %q", child.Key)), "the keys here are " + strings.Join(keys, ", ")}
			}
			if slices.Contains(seen, child.Key) {
				return errorAt(child, fmt.Errorf("%q is given twice", child.Key))
			}
			seen = append(seen, child.Key)
			if err := members[i].decode(child); err != nil {
				return err
			}
		}
		return nil
	}
}

func integer(to *int, check func(int) error) decoder {
	return func(n *doc.Node) (err error) {
		if *to, err = strconv.Atoi(n.Text); err != nil || n.Kind != doc.Number {
			return wrongType(n, "a whole number")
		}
		return errorAt(n, check(*to))
	}
}

func word(to *string, check func(string) error) decoder {
	return func(n *doc.Node) error {
		if n.Kind != doc.String {
			return wrongType(n, "a string")
		}
		if *to = n.Text; check == nil {
			return nil
		}
		return errorAt(n, check(n.Text))
	}
}

func words(to *[]string, check func(string) error) decoder {
	return func(n *doc.Node) error {
		if n.Kind != doc.List || slices.ContainsFunc(n.Children, func(item *doc.Node) bool { return item.Kind != doc.String }) {
			return wrongType(n, "a list of strings")
		}
		for _, item := range n.Children {
			if err := check(item.Text); err != nil {
				return errorAt(item, err)
			}
		}
		*to = n.Strings()
		return nil
	}
}

func wrongType(n *doc.Node, want string) error {
	return errorAt(n, fmt.Errorf("%q must be %s", n.Key, want))
}

func errorAt(n *doc.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", n.Line, err)
}
