// Package workspace confines file access to the roots of one game server: its
// folders, the scratch folder and the authors' checkouts. [Workspace.Resolve] is
// the one way from a user's path to a file. [Workspace.Change] is the one way to
// change files: all of a set or none, as one entry in the history.
//
// # Paths with two meanings
//
// A path such as data/notes.txt may start with a root's name, or with a folder of the tool's own
// root. The tool's own root wins if it has that folder and the other file does not exist. Against a
// checkout, the file that exists wins, and for a new file the one whose folder exists. A new source
// or .cfg file stays in the tool's own root if it has no use in the other, so maps/cp_well.cfg is
// in cfg/maps. Any other case is refused.
//
// A new file is refused if its bare name was most likely meant for another root's file, as
// server.cfg in scripting, or if it would be swept away with the scratch scripts.
//
// # Changes
//
// Changes to one root run one at a time. If the history cannot be written first, the files are left
// alone. A change that fails leaves no entry, or one that cannot be undone if the database is down
// at that moment. Undoing the creation of a file leaves its folder. The next start removes any
// .sourcemod-mcp-tmp-* file that a crash left.
package workspace
