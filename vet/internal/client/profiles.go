package client

// Profiles returns what each client accepts, by its pages as they stood from September
// to November 2026.
func Profiles() []Profile {
	return append([]Profile{
		claudeProfile(), commandCodeProfile(), codexProfile(), vsCodeProfile(), copilotProfile(), cursorProfile(),
		grokProfile(), geminiProfile(), windsurfProfile(),
	}, smallProfiles()...)
}

func portableSkills(folders ...string) SkillDialect {
	return SkillDialect{Source: "https://agentskills.io/specification", Folders: folders, Profile: PortableSkills}
}

func claudeProfile() Profile {
	const (
		anyHandler = `PermissionDenied PermissionRequest PostToolBatch PostToolUse PostToolUseFailure PreToolUse Stop
			SubagentStop TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit `
		noModel = `ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded
			MessageDisplay Notification PostCompact PostModelSwitch PreCompact PreModelSwitch SessionEnd StopFailure
			SubagentStart WorktreeCreate WorktreeRemove `
		local = "SessionStart Setup"
	)
	return Profile{
		ID: "claude", Name: "Claude Code", Manifests: []string{".claude-plugin/plugin.json"}, StrictJSON: true,
		Home: []string{".claude/skills", ".claude/agents", ".claude/hooks", ".claude/rules", ".claude/settings.json", ".claude/CLAUDE.md"},
		Hooks: HookDialect{
			Source: "https://code.claude.com/docs/en/hooks",
			Files:  []string{".claude/settings.json", ".claude/settings.local.json"},
			Events: anyHandler + noModel + local, Nesting: Nested,
			Types:    "command http mcp_tool mcp-tool prompt agent",
			Refusals: map[string]string{noModel: "prompt agent", local: "http prompt agent"},
			Commands: map[string]string{"command": ""}, ProjectVars: "CLAUDE_PROJECT_DIR", PluginVars: "CLAUDE_PLUGIN_ROOT",
			Defects: `missing-script unknown-event invalid-group unknown-handler-type command-without-command http-without-url
				mcp-tool-without-server-or-tool prompt-without-prompt incompatible-handler`,
		},
		Servers: ServerDialect{
			Source: "https://code.claude.com/docs/en/mcp",
			Files:  []string{".mcp.json", ".claude/mcp.json", "mcp.json"}, PluginFiles: []string{".mcp.json"},
			Keys: []string{"mcpServers"}, Launch: "command url", TypeKeys: "type transport",
			Reserved: []string{"workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"},
			Defects:  "no-launch url-without-type reserved-name",
		},
		Skills: SkillDialect{Source: "https://code.claude.com/docs/en/skills", Folders: []string{".claude/skills", "skills"}, Profile: ClaudeSkills},
		Agents: AgentDialect{
			Source: "https://code.claude.com/docs/en/sub-agents", Folders: []string{".claude/agents"}, Suffix: ".md", Counterpart: "copilot",
			OwnKeys: "disallowedTools permissionMode maxTurns mcpServers memory isolation initialPrompt", Restrictions: "tools disallowedTools",
		},
	}
}

func commandCodeProfile() Profile {
	const local, shared = ".commandcode/settings.local.json", ".commandcode/settings.json"
	skills := portableSkills(".commandcode/skills")
	skills.Setting, skills.Shadows = "skills", true
	return Profile{
		ID: "commandcode", Name: "Command Code", RootOnly: true, StrictJSON: true,
		Home: []string{".commandcode/skills", ".commandcode/agents", ".commandcode/hooks", ".commandcode/mcp.json", ".commandcode/AGENTS.md", shared},
		Hooks: HookDialect{
			Source: "https://commandcode.ai/docs/hooks", Files: []string{local, shared},
			Events: "PreToolUse PostToolUse Stop SessionStart", Nesting: Nested, Types: "command", MaxTimeout: 600,
			Commands: map[string]string{"command": ""}, ProjectVars: "COMMANDCODE_PROJECT_DIR COMMANDCODE_CWD",
			Defects: "missing-script unknown-event invalid-group unknown-handler-type command-without-command timeout-out-of-bounds",
		},
		Servers: ServerDialect{
			Source: "https://commandcode.ai/docs/mcp",
			Files:  []string{".mcp.json", "~/.commandcode/mcp.json", local, shared}, Shared: ".mcp.json", Shadows: true,
			Keys: []string{"mcp/servers", "mcpServers"}, Launch: "command url", TypeKeys: "transport type",
			// The empty ones belong to the other clients that read the shared file.
			Types:   map[string]string{"stdio": "command", "http": "url", "sse": "url", "streamable-http": "url", "ws": "", "sdk": "", "local": ""},
			Defects: "no-launch invalid-transport http-without-url stdio-without-command",
		},
		Skills: skills,
		Agents: AgentDialect{
			Source: "https://commandcode.ai/docs/agents", Folders: []string{".commandcode/agents"}, UserWins: true,
			Reserved: "explore plan review general",
			Modes:    "inherit default accept-edits yolo plan dont-ask auto-accept bypass",
			Fields: map[string]string{
				"name": "string", "description": "string", "model": "string", "permissionMode": "string",
				"tools": "string list", "disallowedTools": "string list", "maxTurns": "count", "background": "bool", "showOutput": "bool",
			},
		},
	}
}

func codexProfile() Profile {
	return Profile{
		ID: "codex", Name: "Codex", Manifests: []string{".codex-plugin/plugin.json"}, StrictJSON: true,
		Home: []string{".codex/skills", ".codex/hooks", ".codex/config.toml", ".codex/hooks.json", ".codex/AGENTS.md", ".codex/AGENTS.override.md"},
		Hooks: HookDialect{
			Source: "https://learn.chatgpt.com/docs/hooks", Files: []string{".codex/hooks.json", ".codex/config.toml"},
			Events: `SessionStart SessionEnd SubagentStart SubagentStop PreToolUse PostToolUse PermissionRequest PreCompact
				PostCompact UserPromptSubmit Stop PreModelRequest PostModelRequest Interrupt`,
			NotEvents: "state", Nesting: Nested, Types: "command mcp_tool prompt agent",
			Refusals:   map[string]string{"SessionEnd": "mcp_tool prompt agent", "*": "prompt agent"},
			Commands:   map[string]string{"command": "", "commandWindows": "windows", "command_windows": "windows"},
			PluginVars: "PLUGIN_ROOT CLAUDE_PLUGIN_ROOT",
			Defects: `missing-script unknown-event invalid-group unknown-handler-type command-without-command
				mcp-tool-without-server-or-tool incompatible-handler`,
		},
		Servers: ServerDialect{
			Source: "https://developers.openai.com/codex/mcp", Files: []string{".codex/config.toml"}, PluginFiles: []string{".mcp.json"},
			Keys: []string{"mcp_servers", "mcpServers"}, Launch: "command url", Defects: "no-launch",
		},
		Skills: portableSkills(".codex/skills"),
	}
}

const vsCodeEvents = "SessionStart UserPromptSubmit PreToolUse PostToolUse PreCompact SubagentStart SubagentStop Stop "

func vsCodeProfile() Profile {
	return Profile{
		ID: "vscode", Name: "VS Code",
		Hooks: HookDialect{
			Source: "https://code.visualstudio.com/docs/agent-customization/hooks",
			Files:  []string{".github/hooks/*.json", "~/.copilot/hooks/*.json"}, Version: "-",
			Events: vsCodeEvents, Nesting: Either, Types: "command", Beside: true,
			Commands: map[string]string{
				"command": "", "windows": "windows", "linux": "linux", "osx": "darwin", "bash": "linux darwin", "powershell": "windows",
			},
			Defects: "missing-script unknown-event invalid-group unknown-handler-type command-without-command",
		},
		Servers: ServerDialect{
			Source: "https://code.visualstudio.com/docs/agent-customization/mcp-servers", Files: []string{".vscode/mcp.json"},
			Keys: []string{"servers"}, Launch: "command url", Defects: "no-launch",
		},
	}
}

func copilotProfile() Profile {
	return Profile{
		ID: "copilot", Name: "Copilot CLI", Manifests: []string{".github/plugin/plugin.json"},
		Home: []string{".copilot/hooks", ".copilot/agents", ".copilot/skills"},
		Hooks: HookDialect{
			Source: "https://docs.github.com/en/copilot/reference/hooks-reference",
			Files:  []string{".github/hooks/*.json", "~/.copilot/hooks/*.json"}, Version: "1",
			Events: vsCodeEvents + `sessionStart sessionEnd userPromptSubmitted userPromptTransformed preToolUse postToolUse
				postToolUseFailure preCompact subagentStart subagentStop agentStop errorOccurred notification permissionRequest
				SessionEnd PostToolUseFailure ErrorOccurred PermissionRequest`,
			Nesting: Either, Types: "command http prompt", DefaultType: "command", Beside: true,
			Refusals: map[string]string{"sessionStart SessionStart": "", "*": "prompt"},
			Commands: map[string]string{"command": "", "exec": "", "bash": "linux darwin", "powershell": "windows"},
			Defects: `missing-script unknown-event unknown-handler-type command-without-command http-without-url
				prompt-without-prompt incompatible-handler`,
		},
		Skills: portableSkills(".github/skills", "~/.copilot/skills"),
		Agents: AgentDialect{
			Source:  "https://code.visualstudio.com/docs/agents/reference/custom-agent-file-reference",
			Folders: []string{".github/agents", "~/.copilot/agents"}, Suffix: ".agent.md", Counterpart: "claude",
			OwnKeys: "target handoffs mcp-servers infer", Restrictions: "tools",
		},
	}
}

func cursorProfile() Profile {
	return Profile{
		ID: "cursor", Name: "Cursor", Manifests: []string{".cursor-plugin/plugin.json"},
		Home: []string{".cursor/skills", ".cursor/hooks", ".cursor/hooks.json", ".cursor/mcp.json"},
		Hooks: HookDialect{
			Source: "https://cursor.com/docs/hooks", Files: []string{".cursor/hooks.json"},
			Events: `sessionStart sessionEnd preToolUse postToolUse postToolUseFailure subagentStart subagentStop
				beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
				beforeSubmitPrompt preCompact stop afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen`,
			Types: "command prompt", DefaultType: "command", Commands: map[string]string{"command": ""},
			ProjectVars: "CURSOR_PROJECT_DIR", PluginVars: "CURSOR_PLUGIN_ROOT CLAUDE_PLUGIN_ROOT",
			Defects: "missing-script unknown-event unknown-handler-type command-without-command",
		},
		Servers: ServerDialect{
			Source: "https://cursor.com/docs/context/mcp", Files: []string{".cursor/mcp.json"}, PluginFiles: []string{"mcp.json"},
			Keys: []string{"mcpServers"}, Launch: "command url", Defects: "no-launch",
		},
		Skills: portableSkills(".cursor/skills"),
		Rules:  RuleDialect{Source: "https://cursor.com/docs/rules", Files: []string{".cursor/rules/**/*.mdc"}, MaxLines: 500},
	}
}

func grokProfile() Profile {
	return Profile{
		ID: "grok", Name: "Grok", Home: []string{".grok/skills", ".grok/hooks", ".grok/config.toml"},
		Hooks: HookDialect{
			Source: "https://docs.x.ai/build/features/hooks", Files: []string{".grok/hooks/*.json"},
			Events: `SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionDenied Stop
				StopFailure Notification SubagentStart SubagentStop PreCompact PostCompact`,
			Nesting: Nested, Types: "command http", Commands: map[string]string{"command": ""}, Beside: true,
			Defects: "missing-script unknown-event invalid-group unknown-handler-type command-without-command http-without-url",
		},
		Servers: ServerDialect{
			Source: "https://docs.x.ai/build/features/mcp-servers", Files: []string{".grok/config.toml"}, Shadows: true,
			Keys: []string{"mcp_servers"}, Launch: "command url", Defects: "no-launch",
		},
		Skills: SkillDialect{Source: "https://docs.x.ai/build/features/skills-plugins-marketplaces", Folders: []string{".grok/skills"}, Profile: "grok"},
	}
}

func geminiProfile() Profile {
	return Profile{
		ID: "gemini", Name: "Gemini CLI", Manifests: []string{"gemini-extension.json"},
		Home: []string{".gemini/skills", ".gemini/hooks", ".gemini/settings.json"},
		Hooks: HookDialect{
			Source: "https://github.com/google-gemini/gemini-cli/blob/main/docs/hooks/reference.md", Files: []string{".gemini/settings.json"},
			Events: `SessionStart SessionEnd BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection BeforeTool
				AfterTool PreCompress Notification`,
			NotEvents: "enabled disabled notifications", Nesting: Nested, Types: "command",
			Commands: map[string]string{"command": ""}, ProjectVars: "GEMINI_PROJECT_DIR", PluginVars: "extensionPath",
			Defects: "missing-script unknown-event invalid-group unknown-handler-type command-without-command",
		},
		Servers: ServerDialect{
			Source: "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md", Files: []string{".gemini/settings.json"},
			Keys: []string{"mcpServers"}, Launch: "command url httpUrl", Defects: "no-launch underscore-alias",
		},
		Skills: portableSkills(".gemini/skills"),
	}
}

func windsurfProfile() Profile {
	const user = ".codeium/windsurf/"
	triggered := []string{".devin/rules/**/*.md", ".windsurf/rules/**/*.md"}
	return Profile{
		ID: "windsurf", Name: "Windsurf",
		Home: []string{user + "mcp_config.json", user + "hooks.json", user + "memories/global_rules.md"},
		Hooks: HookDialect{
			Source: "https://docs.devin.ai/desktop/cascade/hooks", Files: []string{".windsurf/hooks.json", "~/" + user + "hooks.json"},
			Events: `pre_read_code post_read_code pre_write_code post_write_code pre_run_command post_run_command pre_mcp_tool_use
				post_mcp_tool_use pre_user_prompt post_cascade_response post_cascade_response_with_transcript post_setup_worktree`,
			Types: "command", DefaultType: "command", Commands: map[string]string{"command": "", "powershell": "windows"},
			Defects: "missing-script unknown-event command-without-command",
		},
		Servers: ServerDialect{
			Source: "https://docs.windsurf.com/windsurf/cascade/mcp", Files: []string{"~/" + user + "mcp_config.json"},
			Keys: []string{"mcpServers"}, Launch: "command serverUrl url", Defects: "no-launch",
		},
		Skills: portableSkills(".windsurf/skills"),
		Rules: RuleDialect{
			Source: "https://docs.windsurf.com/windsurf/cascade/memories",
			Files:  append([]string{".windsurfrules"}, triggered...), MaxChars: 12000, Triggered: triggered,
			UserFiles: []string{"~/" + user + "memories/global_rules.md"}, MaxUserChars: 6000,
		},
	}
}

// smallProfiles holds the clients that have no hook dialect here.
func smallProfiles() []Profile {
	waiving := func(defects string, folders ...string) SkillDialect {
		skills := portableSkills(folders...)
		skills.Waives = defects
		return skills
	}
	return []Profile{
		{ID: PortableSkills, Name: "Agent Skills", Home: []string{".agents/skills"}, Skills: portableSkills(".agents/skills")},
		{ID: "antigravity", Name: "Antigravity", Servers: ServerDialect{
			Source: "https://antigravity.google/docs/mcp", Files: []string{".agents/mcp_config.json"},
			Keys: []string{"mcpServers"}, Launch: "command serverUrl", Defects: "no-launch",
		}},
		{ID: "opencode", Name: "OpenCode", Skills: portableSkills(".opencode/skills"), Servers: ServerDialect{
			Source: "https://opencode.ai/v2/docs/mcp-servers",
			Files:  []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"},
			Keys:   []string{"mcp/servers", "mcp"}, Inherits: "mcp", Launch: "command url",
			TypeKeys: "type", Types: map[string]string{"local": "command", "remote": "url"},
			Defects: "no-launch missing-type local-without-command remote-without-url invalid-launch-for-type command-not-array",
		}},
		{ID: "continue", Name: "Continue", Servers: ServerDialect{
			Source: "https://docs.continue.dev/reference",
			Files:  []string{".continue/config.yaml", ".continue/mcpServers/*.{yaml,yml,json}"},
			Keys:   []string{"mcpServers"}, Launch: "command url uses",
			BlockFiles: ".continue/mcpServers/*.{yaml,yml}", BlockKeys: "name version schema", Defects: "no-launch missing-block-metadata",
		}},
		{ID: "kiro", Name: "Kiro", Home: []string{".kiro/skills"}, Skills: portableSkills(".kiro/skills")},
		{ID: "cline", Name: "Cline", Home: []string{".cline/skills"}, Skills: portableSkills(".cline/skills", ".clinerules/skills")},
		{ID: "roo", Name: "Roo Code", Home: []string{".roo/skills"}, Skills: portableSkills(".roo/skills")},
		{
			ID: "kilo", Name: "Kilo Code", Home: []string{".kilo/skills"},
			Skills: waiving("name-does-not-match-directory", ".kilo/skills", ".kilocode/skills"),
		},
		{
			ID: "junie", Name: "Junie", Home: []string{".junie/skills"},
			Skills: waiving("name-does-not-match-directory missing-description", ".junie/skills"),
		},
		{ID: "apm", Name: "apm", Agents: AgentDialect{Suffix: ".agent.md"}},
	}
}
