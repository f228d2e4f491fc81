package environ

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shell writes the statements that set variables.
type Shell struct {
	// statement sets one variable, or unsets it if value is empty.
	statement func(name, value string) (string, error)
	// frame, if there is one, makes a whole script of the statements.
	frame func(script string) string
}

// ShellNamed returns one of the shells that `nvshim env` writes for.
func ShellNamed(name string) (Shell, bool) {
	switch name {
	case "sh", "bash", "zsh":
		return Shell{statement: posix}, true
	case "fish":
		return Shell{statement: fish}, true
	case "powershell", "pwsh":
		return Shell{statement: powershell}, true
	case "cmd":
		return Shell{cmd, BatchFile}, true
	case "github":
		return Shell{statement: github}, true
	}
	return Shell{}, false
}

// Script returns the statements for all the variables.
func (s Shell) Script(variables map[string]string) (string, error) {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		statement, err := s.statement(name, variables[name])
		if err != nil {
			return "", err
		}
		script.WriteString(statement + "\n")
	}
	if s.frame != nil {
		return s.frame(script.String()), nil
	}
	return script.String(), nil
}

func posix(name, value string) (string, error) {
	if value == "" {
		return "unset " + name + ";", nil
	}
	// Git Bash keeps PATH in its own form, and converts it for Windows programs.
	if Windows && name == "PATH" {
		return `export PATH="$(/usr/bin/cygpath -up ` + Quote(value) + `)";`, nil
	}
	return "export " + name + "=" + Quote(value) + ";", nil
}

// fish splits a variable whose name ends in PATH at its colons by itself.
func fish(name, value string) (string, error) {
	if value == "" {
		return "set -e " + name + ";", nil
	}
	return "set -gx " + name + " '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "';", nil
}

// powershell keeps to ASCII, since it reads a program's output in the console's
// code page, and takes typographic quotes for quotes.
func powershell(name, value string) (string, error) {
	var text strings.Builder
	for _, r := range value {
		switch {
		case r == '\'':
			text.WriteString("''")
		case r < ' ' || r > '~':
			fmt.Fprintf(&text, "' + [char]::ConvertFromUtf32(%d) + '", r)
		default:
			text.WriteRune(r)
		}
	}
	return "${env:" + name + "} = '" + text.String() + "'", nil
}

// cmd writes a line of a batch file.
func cmd(name, value string) (string, error) {
	if strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("%s holds a line break, which cmd cannot set; use `nvshim run`", name)
	}
	var text strings.Builder
	for _, r := range value {
		if r == '%' {
			text.WriteByte('%')
		} else if strings.ContainsRune(`^&|<>()"`, r) {
			text.WriteByte('^')
		}
		text.WriteRune(r)
	}
	line := "@set " + name + "=" + text.String()
	if len([]rune(line)) > maxCmdLine {
		return "", fmt.Errorf("%s would be longer than cmd's limit of %d characters; use `nvshim run`", name, maxCmdLine)
	}
	return line + "\r", nil
}

// BatchFile makes lines of UTF-8 safe to run as a batch file. cmd reads one in
// the console's code page, and with delayed expansion it eats exclamation marks.
func BatchFile(lines string) string {
	if strings.ContainsFunc(lines, func(r rune) bool { return r > '~' }) {
		lines = "@for /f \"tokens=2 delims=:.\" %%p in ('chcp') do @set NVSHIM_CODE_PAGE=%%p\r\n@chcp 65001 >nul\r\n" +
			lines + "@chcp %NVSHIM_CODE_PAGE% >nul\r\n@set NVSHIM_CODE_PAGE=\r\n"
	}
	if strings.Contains(lines, "!") {
		lines = "@if not \"!OS!\"==\"%OS%\" goto plain\r\n@echo nvshim: run this file without delayed expansion 1>&2\r\n@exit /b 1\r\n:plain\r\n" + lines
	}
	return lines
}

func github(name, value string) (string, error) {
	if !strings.ContainsAny(value, "\r\n") {
		return name + "=" + value, nil
	}
	end := "NVSHIM_END"
	for strings.Contains(value, end) {
		end += "_"
	}
	return name + "<<" + end + "\n" + value + "\n" + end, nil
}
