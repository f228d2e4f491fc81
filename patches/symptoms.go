package patches

import (
	"regexp"
	"slices"
	"strings"
)

// Evidence returns the first of the cleaned lines that shows a symptom.
func Evidence(symptoms, lines []string) (line string, found bool) {
	first := len(lines)
	for _, symptom := range symptoms {
		if i := slices.IndexFunc(lines[:first], regexp.MustCompile(symptom).MatchString); i >= 0 {
			first = i
		}
	}
	if first == len(lines) {
		return "", false
	}
	return lines[first], true
}

// SymptomsOf returns the symptoms that call for one of the kind's retries.
func (k *Kind) SymptomsOf(retry Retry) []string {
	if len(retry.Symptoms) > 0 {
		return retry.Symptoms
	}
	return k.Symptoms
}

// AllSymptoms returns the kind's own symptoms and those of its retries that are not quiet.
func (k *Kind) AllSymptoms() []string {
	all := slices.Clone(k.Symptoms)
	for _, retry := range k.Retries {
		if !retry.Quiet {
			all = append(all, retry.Symptoms...)
		}
	}
	return all
}

// complaintsOf returns what nvcc, gcc, clang and MSVC say of names that are not
// declared. Each name is a regular expression, which may follow a namespace and "::".
func complaintsOf(names []string) (symptoms []string) {
	for _, name := range names {
		if space, member := splitName(name); space != "" {
			symptoms = append(symptoms,
				`namespace "`+space+`" has no member "(`+member+`)"`,
				`'(`+member+`)'(:? is not a member of| in namespace) '`+space+`'`,
				`'`+space+`::(`+member+`)' has not been declared`)
			continue
		}
		symptoms = append(symptoms,
			`identifier "(`+name+`)" is undefined`,
			`'(`+name+`)'( was not declared| does not name a type| has not been declared|: undeclared identifier|: identifier not found)`,
			`(unknown type name|undeclared identifier|no arguments to) '(`+name+`)'`)
	}
	return symptoms
}

func splitName(name string) (space, member string) {
	if at := strings.LastIndex(name, "::"); at >= 0 {
		return name[:at], name[at+len("::"):]
	}
	return "", name
}
