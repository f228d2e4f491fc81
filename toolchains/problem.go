package toolchains

// Problem is a failure that the user can cure, as opposed to a fault in nvshim.
type Problem struct {
	ID    string `json:"id,omitempty"` // the catalogue's kind, if there is one
	Cause string `json:"cause"`
	Cure  string `json:"cure,omitempty"` // the next step, ideally a command
	// BadInput is set when an option or a file is at fault, rather than the machine.
	BadInput bool `json:"-"`
}

// Labelled returns the problem's text with its ID after the cause.
func (p *Problem) Labelled() string {
	if p.ID == "" {
		return p.Error()
	}
	return (&Problem{Cause: p.Cause + " [" + p.ID + "]", Cure: p.Cure}).Error()
}

// Warning words the problem for a build that goes on despite it.
func (p *Problem) Warning() Change {
	return Change{ID: p.ID, Text: p.Cause + ". " + p.Cure, Warning: true}
}

func (p *Problem) Error() string {
	if p.Cure == "" {
		return p.Cause
	}
	return p.Cause + "\n" + p.Cure
}
