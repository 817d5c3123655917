package vet

import (
	"encoding/json"
)

// ParsePolicy reads a .vet.json file.
func ParsePolicy(data []byte) (Policy, error) {
	var p Policy
	if err := json.Unmarshal(data, &p); err != nil {
		return Policy{}, err
	}
	return p, p.Validate()
}
