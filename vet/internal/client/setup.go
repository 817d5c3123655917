package client

import (
	"slices"
	"strings"
)

// A Setup holds the columns that say where a client keeps what its user has installed.
// A path starts at the client's folder, unless it begins with ~/ for the home folder,
// xdg/ for the user's config folder, or @ID/ for the folder of another client.
type Setup struct {
	// ID is the client's name in the skills client, and Title is its name for people.
	ID, Title string
	// Dir is the client's folder, and DirVar a variable that moves it.
	Dir, DirVar string
	// Skills lists the user's folders of skills, and ProjectSkills those of a project.
	Skills, ProjectSkills []string
	// Servers is the file of the user's MCP servers. MovedServers replaces it when DirVar is set.
	Servers, MovedServers string
	Launch                Launch
	Plugins               Store
}

// SharedSkills is the folder, in a home folder or a project, that many clients read.
const SharedSkills = ".agents/skills"

// Launch says how a client reads the declaration of a server and starts it.
type Launch struct {
	// Key holds the servers in the user's file.
	Key string
	// BareURL is the transport of a "url" without a type, when that is not streamable HTTP.
	BareURL      string
	Placeholders Placeholders
	// Inherits, if set, lists the only variables that a local server gets undeclared.
	Inherits string
	// Withholds matches the variables, in upper case, that never reach a remote server.
	Withholds string
	Toggles   []Toggle
}

// Placeholders is a set of ways to name a value in a declaration.
type Placeholders uint8

// The placeholders.
const (
	Braced   Placeholders = 1 << iota // ${NAME} and ${NAME:-default}
	Bare                              // $NAME
	Prefixed                          // ${env:NAME}
	Editor                            // ${userHome}, ${pathSeparator} and ${/}
	FromFile                          // ${file:PATH}
)

// A Toggle is a place outside a declaration that turns a server or a plugin off. In Key,
// the parts are joined by /, and {name} and {plugin} stand for names.
type Toggle struct {
	File, Key string
	Form      ToggleForm
}

// ToggleForm is what the value of a toggle means.
type ToggleForm uint8

// The forms.
const (
	Flag      ToggleForm = iota // false turns it off
	Denied                      // a list of the names that are off
	Allowed                     // a list of the only names that are on
	PathRules                   // patterns of folders, where ! turns it off and the last match wins
)

// A Store says where a client keeps plugins.
type Store struct {
	// Records is a file that lists each installed plugin with its folder.
	Records string
	// Local holds a folder for each plugin, and Cache holds MARKETPLACE/NAME/VERSION.
	Local, Cache string
	// Marker is a file that the client writes last into a cached copy.
	Marker string
	// Newest is set when the client loads one version only: "local", or else the highest.
	Newest bool
	// Wanted is the key, in the file of servers, that has a table for each plugin in the cache.
	Wanted string
	// Manifests and ServerFiles are tried in order. RootVars stand for the plugin's folder.
	Manifests, ServerFiles, RootVars []string
	Toggles                          []Toggle
}

// Installable returns the rows of the clients that a user can install, with their Setup,
// sorted by id. A scan needs none of this, so All leaves the column empty.
func Installable() []Client {
	rows := All()
	var filled []Client
	for name, setup := range setups() {
		row := Client{Name: name}
		if i := slices.IndexFunc(rows, func(c Client) bool { return c.Name == name }); i >= 0 {
			row = rows[i]
		}
		if row.Setup = setup; setup.Title == "" {
			setup.Title = name
		}
		filled = append(filled, row)
	}
	slices.SortFunc(filled, func(a, b Client) int { return strings.Compare(a.Setup.ID, b.Setup.ID) })
	return filled
}
