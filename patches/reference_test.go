package patches

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/repairs.md")

const referenceIntroduction = `# Repairs

<!-- Generated from patches/catalogue by "make docs". -->

These are the kinds of failure that nvshim knows. ` + "`--skip ID`" + ` leaves a repair out, and
` + "`nvshim patches show ID`" + ` prints a kind's symptoms, edits and reproducers. A repair marked
*after failure* could break valid code, so it is tried only once a compile has failed with its symptom.
`

func reference(catalogue Catalogue) string {
	cell := strings.NewReplacer("|", `\|`, "<", `\<`, "_", `\_`, "*", `\*`, "\n", " ").Replace
	var repaired, explained strings.Builder
	for _, kind := range catalogue {
		failure := fmt.Sprintf("| `%s` | **%s.** %s ", kind.ID, cell(kind.Title), cell(kind.Cause))
		switch {
		case kind.Repair == "":
			fmt.Fprintf(&explained, "%s| %s |\n", failure, cell(kind.Cure))
		case len(kind.Retries) > 0:
			fmt.Fprintf(&repaired, "%s| *After failure.* %s |\n", failure, cell(kind.Repair))
		default:
			fmt.Fprintf(&repaired, "%s| %s |\n", failure, cell(kind.Repair))
		}
	}
	return referenceIntroduction +
		"\n## Repaired\n\n| ID | Failure | Repair |\n|---|---|---|\n" + repaired.String() +
		"\n## Explained\n\nNo repair is safe for these, so a note follows the compiler's error.\n\n| ID | Failure | Cure |\n|---|---|---|\n" + explained.String()
}

func TestReferenceIsUpToDate(t *testing.T) {
	const path = "../docs/repairs.md"
	catalogue, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	want := reference(catalogue)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("docs/repairs.md differs from the catalogue; run: make docs")
	}
}
