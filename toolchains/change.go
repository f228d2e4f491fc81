package toolchains

// ViewID names the changes that only concern nvshim's view of the toolkit.
const ViewID = "view"

// Change is one thing that nvshim does differently from the plain build, or a
// warning of something that it cannot mend.
type Change struct {
	ID      string `json:"id"` // the catalogue's kind; --skip takes it
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitempty"`
	// Routine changes are made in nearly every build, so only explain lists them.
	Routine bool `json:"routine,omitempty"`
}

func (c Change) String() string {
	if c.Warning {
		return "warning: " + c.Text + " [" + c.ID + "]"
	}
	return c.Text + " [" + c.ID + "]"
}
