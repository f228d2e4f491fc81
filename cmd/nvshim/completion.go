package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/patches"
	"nvshim/shim/setup"
	"nvshim/toolchains/install"
)

// The scripts only pass words to `completion words`. urfave/cli's own completion
// runs the typed command with one more flag, which after "--" starts the build.
//
//go:embed completion
var completionScripts embed.FS

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that makes a shell complete nvshim's commands",
		ArgsUsage: "bash|zsh|fish|powershell",
		Description: `source <(nvshim completion bash)
source <(nvshim completion zsh)
nvshim completion fish | source
nvshim completion powershell | Out-String | Invoke-Expression`,
		Action:      printCompletionScript,
		Subcommands: []*cli.Command{{Name: "words", Hidden: true, SkipFlagParsing: true, Action: printCandidates}},
	}
}

func printCompletionScript(c *cli.Context) error {
	shells, err := operands(c, 1, 1)
	if err != nil {
		return err
	}
	script, err := completionScripts.ReadFile("completion/" + shells[0])
	if err != nil {
		return usageError(c, "completion takes bash, zsh, fish or powershell, not %q", shells[0])
	}
	_, err = os.Stdout.Write(script)
	return err
}

// printCandidates takes the word being typed and then those before it. The first
// comes behind "=", because Windows PowerShell drops an empty argument.
// It prints a line for each candidate: the word, and after a tab its meaning.
func printCandidates(c *cli.Context) error {
	current := strings.TrimPrefix(c.Args().First(), "=")
	root := &cli.Command{Flags: c.App.Flags, Subcommands: c.App.Commands}
	for _, candidate := range candidates(root, c.Args().Tail(), current) {
		if strings.HasPrefix(candidate, current) {
			fmt.Println(candidate)
		}
	}
	return nil
}

func candidates(command *cli.Command, before []string, current string) []string {
	hasOperand := false
	for i := 0; i < len(before); i++ {
		word := before[i]
		switch sub := command.Command(word); {
		case word == "--" || hasOperand && strings.HasPrefix(command.ArgsUsage, "-- "):
			return nil // the rest is another program's
		case takesValue(command, word) && i == len(before)-1:
			return valuesOf(word, current)
		case takesValue(command, word):
			i++
		case sub != nil && !hasOperand && !sub.Hidden:
			command = sub
		case !strings.HasPrefix(word, "-"):
			hasOperand = true
		}
	}
	if hasOperand && strings.HasPrefix(command.ArgsUsage, "-- ") {
		return nil
	}
	if flag, value, joined := strings.Cut(current, "="); joined && takesValue(command, flag) {
		return prefixed(flag+"=", valuesOf(flag, value))
	}
	if strings.HasPrefix(current, "-") {
		return flagsOf(command)
	}
	if hasOperand && !strings.Contains(command.ArgsUsage, "...") {
		return nil
	}
	words := operandsOf(command)
	for _, sub := range command.VisibleCommands() {
		words = append(words, sub.Name+"\t"+sub.Usage)
	}
	return words
}

func takesValue(command *cli.Command, word string) bool {
	name, isFlag := strings.CutPrefix(word, "--")
	return isFlag && slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

func flagsOf(command *cli.Command) []string {
	flags := command.VisibleFlags()
	if !slices.Contains(flags, cli.HelpFlag) {
		flags = append(flags, cli.HelpFlag)
	}
	var words []string
	for _, flag := range flags {
		if documented, ok := flag.(cli.DocGenerationFlag); ok {
			usage, _, _ := strings.Cut(documented.GetUsage(), " [$")
			words = append(words, "--"+flag.Names()[0]+"\t"+strings.ReplaceAll(usage, "`", ""))
		}
	}
	return words
}

func valuesOf(flag, typed string) []string {
	switch flag {
	case "--skip":
		return prefixed(typed[:strings.LastIndex(typed, ",")+1], repairIDs())
	case "--gpus":
		return []string{"none"}
	case "--shell":
		return []string{"sh", "fish", "powershell", "cmd", "github"}
	}
	return setup.Choices(variableOf(strings.TrimPrefix(flag, "--")))
}

// operandsOf returns nothing where a file is wanted, so that the shell offers its own.
func operandsOf(command *cli.Command) (words []string) {
	switch usage := strings.Trim(command.ArgsUsage, "[.]"); {
	case usage == "ID":
		return repairIDs()
	case strings.HasPrefix(usage, "-- "):
		return []string{"--\twhat follows is the command"}
	case strings.Contains(usage, "@"):
		for _, toolchain := range install.Known() {
			words = append(words, toolchain.String())
		}
	case usage != "" && usage == strings.ToLower(usage):
		return strings.Split(usage, "|")
	}
	return words
}

func repairIDs() (words []string) {
	catalogue, _ := patches.Load("")
	for _, kind := range catalogue {
		words = append(words, kind.ID+"\t"+kind.Title)
	}
	return words
}

func prefixed(prefix string, words []string) []string {
	for i := range words {
		words[i] = prefix + words[i]
	}
	return words
}
