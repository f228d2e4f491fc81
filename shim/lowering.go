package shim

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/view"
	"nvshim/toolchains"
)

// verify returns the attempt if its lowerings are harmless. If a harmful one
// was only for a GPU that the build did not ask for, it returns the build as asked.
func (c *Compile) verify(a *attempt) (*attempt, error) {
	for _, lowering := range a.Lowerings {
		if a.Phase < args.PTX || slices.Contains(c.verified, lowering) {
			continue
		}
		source, err := c.firstDifference(a.Plan, lowering)
		switch {
		case err != nil:
			return nil, err
		case source == "":
			c.verified = append(c.verified, lowering)
		case lowering.Optional:
			repairs := a.repairs
			repairs.AsAsked = true
			if a, err = c.plan(repairs); err != nil {
				return nil, err
			}
			return c.verify(a)
		default:
			return nil, lowering.Refusal(c.setup.Toolkit, fmt.Sprintf("%s has other device code for %s than for %s", source, lowering.From, lowering.To))
		}
	}
	return a, nil
}

// firstDifference returns a source whose device code is not shown to be the
// same for both architectures, or "".
func (c *Compile) firstDifference(plan rules.Plan, lowering rules.Lowering) (string, error) {
	scratch, err := os.MkdirTemp("", "nvshim-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "output")
	for _, source := range plan.Line.CUDASources() {
		if c.stdin == nil && source == "-" {
			return source, nil
		}
		common := plan.Line.Without(args.Input, "-o", "-odir", "-arch", "-code", "-gencode", "-c", "-ptx", "-cubin", "-fatbin", "-lib",
			"-dlink", "-link", "-run", "-dryrun", "-v", "-keep", "-save-temps", "-MD", "-MMD", "-MF", "-MT", "-MP", "-dlto", "-lto", "-optix-ir").
			With(args.NVCC.Option("-arch", lowering.To.Virtual()), args.NVCC.Option("-o", output), args.Word(args.Input, source))
		same := false
		// Text is quick to compare. Where it differs, as in `if (__CUDA_ARCH__ >= 800)`, the PTX may not.
		for _, phase := range []string{"-E", "-ptx"} {
			line := common.With(args.NVCC.Option(phase))
			actual, compiles := c.digestOutput(line, output)
			if !compiles && phase == "-E" {
				same = true // the compile itself will fail, in the compiler's own words
				break
			}
			posing, _ := c.digestOutput(line.With(posingAs(lowering.From)...), output)
			if same = compiles && actual == posing; same {
				break
			}
		}
		if !same {
			return source, nil
		}
	}
	return "", nil
}

// posingAs defines the macros that a toolkit which knew arch would.
func posingAs(arch toolchains.Arch) args.Line {
	number := fmt.Sprint(arch.Number * 10)
	words := []string{"-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + number, "-U__CUDA_ARCH_LIST__", "-D__CUDA_ARCH_LIST__=" + number}
	if arch.Suffix != "" {
		words = append(words, "-D__CUDA_ARCH_FAMILY_SPECIFIC__="+number)
	}
	if arch.Suffix == "a" {
		words = append(words, "-D__CUDA_ARCH_SPECIFIC__="+number, fmt.Sprintf("-D__CUDA_ARCH_FEAT_SM%d_ALL", arch.Number))
	}
	return args.Line{args.ForHost(words...)}
}

// digestOutput runs nvcc, and digests what of its output is the project's own.
func (c *Compile) digestOutput(line args.Line, output string) (digest string, ok bool) {
	result, err := launch.Capture(c.command(line))
	if err == nil && result.Interrupted {
		result.Exit()
	}
	file, openErr := os.Open(output)
	if openErr != nil {
		return "", false
	}
	defer file.Close()
	if err != nil || !result.OK() {
		return "", false
	}
	hash, own := sha256.New(), true
	for reader := bufio.NewReader(file); err == nil; {
		var text string
		text, err = reader.ReadString('\n')
		if marker := strings.SplitN(text, `"`, 3); len(marker) == 3 && (strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "#line ")) {
			_, inView := view.Containing(strings.ReplaceAll(marker[1], `\\`, `\`))
			own = !inView
		} else if own {
			_, _ = io.WriteString(hash, strings.Join(strings.Fields(text), " "))
		}
	}
	return string(hash.Sum(nil)), true
}
