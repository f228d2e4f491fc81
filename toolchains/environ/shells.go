package environ

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Since returns the variables that differ from old. One that has gone is empty.
func (e Env) Since(old Env) map[string]string {
	changed := map[string]string{}
	for _, entry := range slices.Concat(e, old) {
		if name, _, _ := strings.Cut(entry, "="); name != "" && e.Get(name) != old.Get(name) {
			changed[name] = e.Get(name)
		}
	}
	return changed
}

// Shell writes the statement that sets a variable, or unsets it if value is empty.
type Shell func(name, value string) (string, error)

// ShellNamed returns one of the shells that `nvshim env` writes for.
func ShellNamed(name string) (Shell, bool) {
	switch name {
	case "sh", "bash", "zsh":
		return posix, true
	case "fish":
		return fish, true
	case "powershell", "pwsh":
		return powershell, true
	case "cmd":
		return cmd, true
	case "github":
		return github, true
	}
	return nil, false
}

// Script returns the statements for all the variables.
func (s Shell) Script(variables map[string]string) (string, error) {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		statement, err := s(name, variables[name])
		if err != nil {
			return "", err
		}
		script.WriteString(statement + "\n")
	}
	return script.String(), nil
}

func posix(name, value string) (string, error) {
	if value == "" {
		return "unset " + name + ";", nil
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
	return "@set " + name + "=" + text.String() + "\r", nil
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
