package toolchains

// Problem is a failure that the user can cure, as opposed to a fault in nvshim.
type Problem struct {
	ID    string `json:"id,omitempty"` // the catalogue's kind, if there is one
	Cause string `json:"cause"`
	Cure  string `json:"cure,omitempty"` // the next step, ideally a command
}

func (p *Problem) Error() string {
	if p.Cure == "" {
		return p.Cause
	}
	return p.Cause + "\n" + p.Cure
}
