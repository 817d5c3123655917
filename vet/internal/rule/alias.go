package rule

import "strings"

// aliases maps a rule to its earlier ids, and to those that other tools give it.
func aliases() map[string]string {
	table := map[string]string{
		"config.unreadable":         "read-error",
		"security.hardcoded-secret": "mcp.hardcoded-secret openai-key github-token aws-access-key private-key",
		"mcp.literal-env":           "mcp.literal-credential",
		"behavior.shell-pipe":       "curl-pipe-shell wget-pipe-shell powershell-download-exec",
		"behavior.prompt-injection": "prompt-injection-override",
		"instructions.empty":        "empty-instructions no-config",
		"instructions.wipe":         "git-clean-force docker-system-prune kubectl-delete-namespace",
	}
	for id := range strings.FieldsSeq(`hook.unknown-event hook.missing-script skill.missing-frontmatter skill.missing-description
		agent.missing-frontmatter agent.missing-description agent.missing-name agent.duplicate-name agent.invalid-name
		mcp.no-launch mcp.url-without-type`) {
		table["claude."+id] = id
	}
	for id := range strings.FieldsSeq(`rm-rf sudo chmod-777 context-large context-too-large dead-path duplication high-duplication
		contradiction no-agents-md`) {
		table["instructions."+id] = id
	}
	return table
}

// Canonical returns the id of the rule that name is an alias of, or else name.
func Canonical(name string) string {
	for id, names := range aliases() {
		if isListed(name, names) {
			return id
		}
	}
	return name
}
