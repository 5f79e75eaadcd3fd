package targetfile

import (
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
)

// A File is the contents of a target file. It needs Name, and the Go of Node and Client.
type File struct {
	// Name is what scenarios and results call the target. [Parse] takes the file's own name if there is none.
	Name string `key:"name"`
	Doc  string `key:"doc"`
	// Nodes is the sizes that seeds draw from, the usual one first. Nil is 3.
	Nodes []int `key:"nodes" zero:"give a number of nodes, or leave it out for 3"`
	// Timeout is the time scale: about how long nodes wait before they suspect a leader. Zero is a second.
	Timeout time.Duration `key:"timeout" zero:"it is the time scale, such as 1s"`
	// Deadline is how long a client may have to wait once the faults have ended. Zero is 100 time-outs, and at least a minute.
	Deadline time.Duration `key:"deadline" zero:"no client could be served in no time; write forever to promise nothing"`
	// Stagger is the time between the first starts of one node and the next, and from the last to the first fault.
	Stagger time.Duration `key:"stagger" zero:"leave it out to start all nodes together"`
	// FormsWithAll says that the system needs every node, and not just a majority, until it has first served a client.
	FormsWithAll bool `key:"forms-with-all"`
	// Date is what the nodes' clocks read at time zero. Zero is the start of 2030.
	Date time.Time `key:"date"`
	// Filesystem is the default of the option of that name: "posix", which is the default, or "ext4".
	Filesystem string `key:"filesystem"`
	// Service is what the client offers: "lin-kv", which is the default, or "registers" if it has no cas.
	Service string            `key:"service"`
	Options map[string]Option `key:"options,exact"`

	Node   Program `key:"node"`
	Client Program `key:"client"`

	Observe []Rule `key:"observe"`
	// Excludes names the kinds of fault that the system does not claim to survive.
	Excludes []string `key:"excludes"`
	// Paths are patterns of files in a node's folder, at which seeds aim disk faults and cues.
	Paths []string `key:"paths"`
	// Refuse names system calls that fail with ENOSYS.
	Refuse []string `key:"refuse"`
	// Actions names requests that an operator sends through the client. Each becomes a kind of fault.
	Actions []string `key:"actions"`
	// Membership says that the client takes add_member and remove_member requests.
	Membership bool  `key:"membership"`
	Words      Words `key:"words"`

	// What was parsed, by which mistakes are placed.
	path     string
	document *yamlfile.Document
}

// A Program is a main package, and how to start it.
//
// Args and the values of Env and Files are templates of package text/template, over .Name, .Number, .Nodes, .Members, .Joins
// and the options.
type Program struct {
	// Go is the package: a folder, from that of the target file, or an import path in the module around it.
	Go string `key:"go"`
	// Args that come out empty are dropped.
	Args []string          `key:"args,list"`
	Env  map[string]string `key:"env,exact"`
	// Files are put into the program's folder before its first start, by their paths from there.
	Files map[string]string `key:"files,exact"`
	// Copy names files and folders beside the target file, which are put there as they are.
	Copy []string `key:"copy"`
}

// An Option is a setting that templates read, and that `--set` pins.
// It is a truth value, a whole number or a time if all its values are, and otherwise one of those values.
type Option struct {
	// Default is the first of Draw, or else of Choices, if it is empty.
	Default string `key:"default"`
	// Draw is what seeds choose from; repeat a value to make it likelier.
	Draw []string `key:"draw,short"`
	// Choices, if any, are the only values that can be asked for.
	Choices []string `key:"choices"`
	Doc     string   `key:"doc"`
}

// A Rule says what a line of a node's log means.
type Rule struct {
	// Log is a regular expression, whose groups match numbers, or texts that are only compared.
	Log string `key:"log"`
	// Is says what the node has done, such as "leads". A word that has no meaning to the checkers is the name of a mark.
	Is string `key:"is"`
	// Text tells a mark in a story, with a placeholder for each group: "takes a snapshot at {index}".
	Text string `key:"text"`
	// If names an option that is true or false. The rule then holds only in runs in which it is true.
	If string `key:"if"`
}

// Words are the system's own names for things, as in [checkers.Words].
type Words struct {
	Epoch  string `key:"epoch"`
	Leader string `key:"leader"`
	Index  string `key:"index"`
}

func (w Words) forCheckers() checkers.Words { return checkers.Words(w) }

// programs returns the node and the client, with their keys.
func (f *File) programs() []keyedProgram {
	return []keyedProgram{{"node", &f.Node}, {"client", &f.Client}}
}

type keyedProgram struct {
	key string
	*Program
}

// placed puts the file's name and line before an error.
func (f *File) placed(err error) error {
	switch {
	case err == nil:
		return nil
	case f.path == "":
		return f.document.Place("target "+f.Name, err)
	}
	return f.document.Place(f.path, err)
}
