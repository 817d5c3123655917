package vet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var updateSchema = flag.Bool("update-schema", false, "rewrite docs/policy.schema.json from the Go types")

const schemaFile = "../docs/policy.schema.json"

type schemaObject = map[string]any

// policySchema describes Policy from its fields, their tags and their comments.
func policySchema(t *testing.T) []byte {
	t.Helper()
	g := schemaGenerator{t: t, comments: typeComments(t), defs: schemaObject{}}
	schema := g.object(reflect.TypeFor[Policy]())
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"] = "vet policy"
	schema["required"] = []string{"version"}
	schema["allowComments"], schema["allowTrailingCommas"] = true, true
	schema["properties"].(schemaObject)["$schema"] = schemaObject{"type": "string"}
	schema["$defs"] = g.defs

	needs := func(keys ...string) schemaObject { return schemaObject{"required": keys} }
	suppression := g.defs["suppression"].(schemaObject)
	suppression["required"] = []string{"reason", "author"}
	suppression["oneOf"] = []any{needs("rule"), needs("finding"), needs("asset")}
	suppression["dependentRequired"] = schemaObject{"paths": []string{"rule"}, "verdict": []string{"asset"}, "findings": []string{"asset"}}
	suppression["if"] = schemaObject{"required": []string{"revoked"}, "properties": schemaObject{"revoked": schemaObject{"const": true}}}
	suppression["else"] = schemaObject{
		"anyOf": []any{needs("expires"), needs("digest")}, "dependentRequired": schemaObject{"asset": []string{"findings"}},
	}
	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(data, '\n')
}

type schemaGenerator struct {
	t        *testing.T
	comments map[string]string
	defs     schemaObject
}

func (g schemaGenerator) object(of reflect.Type) schemaObject {
	properties := schemaObject{}
	for key, field := range policyFields(of) {
		property := g.value(field.Type, field.Tag.Get("policy"))
		if comment := g.comments[of.Name()+"."+field.Name]; comment != "" {
			// The comment speaks of Go names, and the reader knows the keys.
			for key, field := range policyFields(of) {
				if rest, ok := strings.CutPrefix(comment, field.Name+" "); ok {
					comment = key + " " + rest
				}
			}
			property["description"] = comment
		}
		properties[key] = property
	}
	return schemaObject{"type": "object", "properties": properties, "additionalProperties": false}
}

func (g schemaGenerator) value(of reflect.Type, format string) schemaObject {
	switch of.Kind() {
	case reflect.Pointer:
		return g.value(of.Elem(), format)
	case reflect.Slice:
		return schemaObject{"type": "array", "items": g.value(of.Elem(), format)}
	case reflect.Struct:
		name := strings.ToLower(of.Name())
		g.defs[name] = g.object(of)
		return schemaObject{"$ref": "#/$defs/" + name}
	case reflect.Bool:
		return schemaObject{"type": "boolean"}
	case reflect.Int, reflect.String:
		return g.scalar(of.Kind(), format)
	}
	g.t.Fatalf("a policy file cannot hold a %v", of)
	return nil
}

func (g schemaGenerator) scalar(kind reflect.Kind, format string) schemaObject {
	patterns := map[string]string{
		"date": `^\d{4}-\d\d-\d\d$`, "digest": "^sha256:[0-9a-f]{64}$", "finding": "^[0-9a-f]{16}$",
		"domain": `^[^*:@/\s]+(/\S*)?$`, "glob": `^([^./\\]|\.[^./\\]|\.\.[^/\\])[^/\\]*(/([^./\\]|\.[^./\\]|\.\.[^/\\])[^/\\]*)*$`,
	}
	switch {
	case format == "version":
		return schemaObject{"const": policyVersion}
	case format == "score":
		return schemaObject{"type": "integer", "minimum": 0, "maximum": 100}
	case format == "reason":
		return schemaObject{"type": "string", "pattern": `\S`, "maxLength": maxReason}
	case format == "rule":
		var ids []string
		for _, r := range Rules() {
			ids = append(append(ids, r.ID), r.Aliases...)
		}
		g.defs["rule"] = schemaObject{"enum": ids}
		return schemaObject{"$ref": "#/$defs/rule"}
	case patterns[format] != "":
		return schemaObject{"type": "string", "pattern": patterns[format]}
	case formatWords(format) != nil:
		return schemaObject{"enum": formatWords(format)}
	case format != "":
		g.t.Fatalf("there is no format %q", format)
	case kind == reflect.Int:
		return schemaObject{"type": "integer", "minimum": 0}
	}
	return schemaObject{"type": "string"}
}

// typeComments returns the comment of each field of this package's structs, by Type.Field.
func typeComments(t *testing.T) map[string]string {
	t.Helper()
	comments := map[string]string{}
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || strings.HasSuffix(name, "_test.go") {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						text := strings.Join(strings.Fields(cmp.Or(field.Doc.Text(), field.Comment.Text())), " ")
						comments[spec.Name.Name+"."+name.Name] = strings.NewReplacer("[", "", "]", "").Replace(text)
					}
				}
			}
		}
	}
	return comments
}

func TestSchemaIsCurrent(t *testing.T) {
	want := policySchema(t)
	if *updateSchema {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(schemaFile); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale (%v); run: go test ./vet -run Schema -update-schema", schemaFile, err)
	}
}

func TestSchemaAgreesWithParser(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(policySchema(t)))
	compiler := jsonschema.NewCompiler()
	if err = cmp.Or(err, compiler.AddResource("policy.json", document)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("policy.json")
	if err != nil {
		t.Fatal(err)
	}
	const signed, rule = `"reason": "r", "author": "a"`, `"rule": "behavior.shell-pipe", "expires": "2030-01-31", `
	entry := func(members string) string { return `"suppressions": [{` + members + `}]` }
	for members, valid := range map[string]bool{
		`"$schema": "x", "trusted_domains": ["a.test/b"], "disabled_rules": ["behavior.shell-pipe"]`:                         true,
		`"gate": {"max_drop": 3, "new_findings": {"severity": "high", "kinds": ["skill"]}, "changed_files": {}}`:             true,
		`"gate": {"gained_capabilities": {"capabilities": ["network"], "paths": [".claude/**"]}}`:                            true,
		entry(rule + `"paths": ["docs/**"], ` + signed):                                                                      true,
		entry(`"asset": ".", "findings": ["0123456789abcdef"], "verdict": "suspicious", "expires": "2030-01-31", ` + signed): true,
		`"today": "2030-01-31"`:                                                     false,
		`"gate": {"max_drop": -1}`:                                                  false,
		`"gate": {"maxdrop": 1}`:                                                    false,
		`"gate": {"changed_files": true}`:                                           false,
		`"gate": {"new_findings": {"kinds": ["skills"]}}`:                           false,
		`"disabled_rules": ["no.such-rule"]`:                                        false,
		entry(rule + `"author": "a"`):                                               false,
		entry(rule + `"reason": " ", "author": "a"`):                                false,
		entry(rule + `"paths": ["../x"], ` + signed):                                false,
		entry(rule + `"paths": ["/x"], ` + signed):                                  false,
		entry(rule + `"finding": "0123456789abcdef", ` + signed):                    false,
		entry(`"rule": "behavior.shell-pipe", ` + signed):                           false,
		entry(`"finding": "xyz", "expires": "2030-01-31", ` + signed):               false,
		entry(`"asset": ".", "expires": "2030-01-31", ` + signed):                   false,
		entry(`"finding": "0123456789abcdef", "expires": "soon", ` + signed):        false,
		entry(rule + `"author": "a", "reason": "` + strings.Repeat("é", 501) + `"`): false,
	} {
		text := `{"version": 1, ` + members + `}`
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		_, parsed := ParsePolicy([]byte(text))
		if checked := schema.Validate(value); (checked == nil) != valid || (parsed == nil) != valid {
			t.Errorf("%s\nwant valid %v; the schema says %v, and the parser %v", text, valid, checked, parsed)
		}
	}
}
