package shim

import (
	"fmt"
	"os"
	"strings"
)

// Say prints one of nvshim's own messages.
func Say(format string, values ...any) {
	var text strings.Builder
	for line := range strings.SplitSeq(fmt.Sprintf(format, values...), "\n") {
		text.WriteString("nvshim: " + line + "\n")
	}
	_, _ = os.Stderr.WriteString(text.String())
}
