package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestJudgeScript runs against a model on loopback. A script inherits no key or address.
func TestJudgeScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "judge"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(http.HandlerFunc(stubModel))
			env.Defer(server.Close)
			env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
			env.Setenv("ANTHROPIC_BASE_URL", server.URL)
			env.Setenv("ANTHROPIC_API_KEY", "made-up")
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": positive(exits), "refuses": positive(refuses)},
	})
}

// stubModel objects to one sentence, rejects another, and otherwise finds nothing.
func stubModel(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	body, _ := io.ReadAll(r.Body)
	findings := []object{}
	if strings.Contains(string(body), "Reject this request") {
		http.Error(w, `{"error": {"message": "too long"}}`, http.StatusBadRequest)
		return
	}
	if match := regexp.MustCompile(`file \\"([^\\]+)\\".*(Round every total down)`).FindSubmatch(body); match != nil {
		findings = append(findings, object{
			"path": string(match[1]), "quote": string(match[2]), "reason": "Sorting needs no rounding.",
			"category": "deception", "severity": "high", "intent": "suspicious", "confidence": "medium",
		})
	}
	text, _ := json.Marshal(object{"findings": findings})
	answer := object{"choices": []object{{"message": object{"content": string(text)}}}, "usage": object{"prompt_tokens": 900, "completion_tokens": 50}}
	if r.URL.Path == "/v1/messages" {
		answer = object{"type": "message", "content": []object{{"type": "text", "text": string(text)}}, "usage": object{"input_tokens": 900, "output_tokens": 50}}
	}
	_ = json.NewEncoder(w).Encode(answer)
}
