package client

// A Profile says what one client accepts in the files that it reads. Only a check of a
// project builds the profiles. A list of words is one string with spaces between them,
// and a pattern that begins with ~/ matches in the user's home folder alone.
type Profile struct {
	// ID is the first part of the ids of the client's rules.
	ID, Name string
	// Manifests mark a plugin for this client, whose hooks and servers it then reads.
	Manifests []string
	// RootOnly is set when the client reads no folder of a project but the root.
	RootOnly bool
	// Home lists the files and folders of the user's that the client reads.
	Home    []string
	Hooks   HookDialect
	Servers ServerDialect
	Skills  SkillDialect
	Agents  AgentDialect
	Rules   RuleDialect
	// StrictJSON is set when a comment or a trailing comma makes the client refuse a file.
	StrictJSON bool
}

// Nesting says whether an event holds handlers, or groups that hold them.
type Nesting uint8

// The nestings.
const (
	Flat Nesting = iota
	Nested
	Either
)

// A HookDialect is a client's form of hooks.
type HookDialect struct {
	Source string
	Files  []string
	// Version tells two dialects in one folder apart: "1" wants that version, "-" any other.
	Version string
	Events  string
	// NotEvents are other keys that stand among the events.
	NotEvents string
	Nesting   Nesting
	// Types lists the types of handler. DefaultType is empty when a handler must give one.
	Types, DefaultType string
	// Refusals lists, for some events, the types that do not run there. The key "*" is
	// for the events that are not listed.
	Refusals map[string]string
	// Commands maps each key that can hold the command to the systems that run it, or to "".
	Commands map[string]string
	// ProjectVars and PluginVars expand to the root of the project and of the plugin.
	ProjectVars, PluginVars string
	// Beside is set when a relative path may also start at the folder of the file.
	Beside bool
	// MaxTimeout is in seconds, and 0 when there is no published bound.
	MaxTimeout int
	// Defects are the last parts of the ids of the client's hook rules.
	Defects string
}

// A ServerDialect is a client's form of MCP servers.
type ServerDialect struct {
	Source string
	Files  []string
	// PluginFiles are read in the root of a plugin.
	PluginFiles []string
	// Keys are the places of the servers in a file. The first that is there counts.
	Keys []string
	// Launch lists the keys of which a server needs one.
	Launch string
	// TypeKeys name the transport, and Types maps each transport to the key that it needs.
	TypeKeys string
	Types    map[string]string
	// Reserved are names that a server may not have.
	Reserved []string
	// Inherits is the one of Keys under which an entry may only adjust a server from elsewhere.
	Inherits string
	// BlockFiles are YAML files that must have each of BlockKeys.
	BlockFiles, BlockKeys string
	// Shadows is set when a server hides those of its name in later Files and farther folders.
	Shadows bool
	// Shared is a file that another client's dialect judges first.
	Shared  string
	Defects string
}

// A SkillDialect is where a client looks for skills, and what it wants of them.
type SkillDialect struct {
	Source  string
	Folders []string
	// Profile is the first part of the ids of the rules that apply. Waives lists the last
	// parts of those that the client does not enforce.
	Profile, Waives string
	// Setting is a list, in the files of the client's hooks, of more folders.
	Setting string
	// Shadows is set when a project's skill hides the user's of the same name.
	Shadows bool
}

// The skill profiles that more than one client has.
const (
	PortableSkills = "agent-skills"
	ClaudeSkills   = "claude"
)

// An AgentDialect is a client's form of subagents.
type AgentDialect struct {
	Source  string
	Folders []string
	// Suffix ends the name of a file of a pair.
	Suffix string
	// Counterpart is the client that holds the other half of a pair.
	Counterpart string
	// OwnKeys mean nothing to the counterpart. Restrictions limit the agent's tools.
	OwnKeys, Restrictions string
	Reserved, Modes       string
	// Fields maps a key to the types it may have: string, list, bool or count.
	Fields map[string]string
	// UserWins is set when the user's agent hides the project's of the same name.
	UserWins bool
}

// A RuleDialect is a client's form of rule files.
type RuleDialect struct {
	Source string
	// Files are held to MaxLines or MaxChars, and UserFiles to MaxUserChars.
	Files, UserFiles                 []string
	MaxLines, MaxChars, MaxUserChars int
	// Triggered files must say in their frontmatter when they apply.
	Triggered []string
}

// Credentials names the files in which clients keep logins. A check never opens them.
const Credentials = "auth.json mcp-tokens.json mcp_credentials.json .credentials.json oauth_creds.json"
