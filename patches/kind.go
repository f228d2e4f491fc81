// Package patches is the catalogue of ways in which CUDA builds fail. One data
// file describes one kind: its symptoms, cause and cure, and any repair.
// docs/patches.md gives the format.
package patches

// Kind is one catalogue file.
type Kind struct {
	ID     string `toml:"-" json:"id"`     // the file's name, less ".toml"
	Origin string `toml:"-" json:"origin"` // the file's path, or "built-in"
	Text   string `toml:"-" json:"-"`

	Title string `toml:"title" json:"title"`
	Cause string `toml:"cause" json:"cause"`
	// Repair says what nvshim does by itself. It is empty when there is only advice.
	Repair string `toml:"repair" json:"repair,omitempty"`
	// Cure says what the user can do when nvshim cannot repair the failure.
	Cure string `toml:"cure" json:"cure,omitempty"`
	// Symptoms are regular expressions, each matched against one line of output.
	Symptoms []string `toml:"symptoms" json:"symptoms,omitempty"`
	// Undeclared are names whose lack is a symptom. Loading adds each compiler's words for that to Symptoms.
	Undeclared []string `toml:"undeclared" json:"-"`
	// FollowOn marks symptoms that other causes also produce, so they rank last.
	FollowOn bool `toml:"follow_on" json:"-"`

	// When limits the file edits and the retries. Symptoms are recognised regardless.
	When Condition `toml:"when" json:"-"`
	// Notable, if it is given, lists when a summary mentions that the files were edited.
	Notable *[]Condition `toml:"notable" json:"-"`

	// Files are below the toolkit's include folder, unless Project or Package is set.
	Files   []File   `toml:"file" json:"-"`
	Project *Project `toml:"project" json:"-"`
	Package *Package `toml:"package" json:"-"`
	Retries []Retry  `toml:"retry" json:"-"`

	Examples    []Example    `toml:"example" json:"-"`
	Reproducers []Reproducer `toml:"reproducer" json:"-"`
}

// EditsToolkit reports whether the kind's files are the toolkit's headers.
func (k *Kind) EditsToolkit() bool { return len(k.Files) > 0 && k.Project == nil && k.Package == nil }

// Project recognises a folder of sources, at or above the file being compiled.
type Project struct {
	Marker   string `toml:"marker"`   // a file's name in that folder
	Contains string `toml:"contains"` // tokens in that file
}

// Package names headers that a Python package ships and compiles at run time.
type Package struct {
	Include  string `toml:"include"`  // their folder, below site-packages
	Variable string `toml:"variable"` // makes the package use another copy of it
}

// File is the change to one file, or to each file that Path matches as a glob.
type File struct {
	Path string    `toml:"path"`
	When Condition `toml:"when"`
	// Needs holds tokens without which the file does not have the defect.
	Needs string `toml:"needs"`
	// Fixed holds tokens that show that upstream has cured the defect.
	Fixed string `toml:"fixed"`
	// Unsafe lists tokens that the patch was not written for: any of them makes it a mismatch.
	Unsafe  []string `toml:"unsafe"`
	Edits   []Edit   `toml:"edit"`
	Prepend string   `toml:"prepend"`
	Append  string   `toml:"append"`
	// Create is the text of a file to add where there is none.
	Create string `toml:"create"`
}

// Edit changes every place where the tokens of Find stand. Its new text is one line.
type Edit struct {
	Find    string  `toml:"find"`
	Replace *string `toml:"replace"`
	Before  string  `toml:"before"`
	After   string  `toml:"after"`
	// Optional lets the file lack Find without that being a mismatch.
	Optional bool `toml:"optional"`
}

// Retry is a repair that could break valid code, so it is only tried after a
// compile has failed with its symptom.
type Retry struct {
	Symptoms   []string  `toml:"symptoms"` // default: the kind's
	Undeclared []string  `toml:"undeclared"`
	When       Condition `toml:"when"`

	Define   []string `toml:"define"`
	Undefine []string `toml:"undefine"` // only those that the command line mentions
	Include  []string `toml:"include"`  // C++ headers to force in; C inputs do not get them
	Search   []string `toml:"search"`   // folders below the view's headers, to search last
	Flags    []string `toml:"flags"`    // appended as they are
	Drop     []string `toml:"drop"`     // arguments to remove, such as "-lnvToolsExt"
	Std      int      `toml:"std"`      // the C++ standard to raise the compile to
	Action   string   `toml:"action"`   // a repair written in Go: one of Actions

	// Quiet marks symptoms that an ordinary mistake also shows. They start the
	// retry, but are never reported, and nor is the retry unless the compile passes.
	Quiet bool `toml:"quiet"`
	// Reuse lets the build's later files start with this repair. Set it only if
	// code that compiles both ways means the same both ways.
	Reuse bool `toml:"reuse"`
}

// The repairs that a Retry can name.
const (
	OtherHost  = "other-host"  // use the next host compiler that fits the toolkit
	ArchSuffix = "arch-suffix" // compile for sm_90a in place of sm_90, and the like
	// DropFailingArch leaves out the architectures that ptxas rejected, unless a target GPU needs them.
	DropFailingArch = "drop-failing-arch"
)

// Actions lists the valid values of Retry.Action.
var Actions = []string{OtherHost, ArchSuffix, DropFailingArch}

// Example shows a file before and after the patch. `nvshim patches test` checks it.
type Example struct {
	Path   string `toml:"path"`
	Facts  Facts  `toml:"facts"`
	Before string `toml:"before"`
	After  string `toml:"after"`
}

// Reproducer is a build on real toolchains that shows the failure and its repair.
type Reproducer struct {
	Name    string `toml:"name"`
	CUDA    string `toml:"cuda"`
	Host    string `toml:"host"`
	Command string `toml:"command"`
	// Check must pass afterwards, outside nvshim.
	Check string `toml:"check"`
	// Expect is "builds" (the default), "explains" or "unharmed".
	Expect string `toml:"expect"`
	// Says is text that nvshim must print.
	Says  string            `toml:"says"`
	Env   map[string]string `toml:"env"`
	Files map[string]string `toml:"files"`
}
