package patches

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var escapeCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|\]8;[^\a\x1b]*(\a|\x1b\\))`)
})

var plainQuotes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("‘", "'", "’", "'", "\r", "")
})

// Normalize turns compiler output into the text that symptoms are written for:
// no colours, no carriage returns, and gcc's quotes as in the C locale.
func Normalize(output string) string {
	if strings.Contains(output, "\x1b") {
		output = escapeCodes().ReplaceAllString(output, "")
	}
	return plainQuotes().Replace(output)
}

// Evidence returns the first of the normalized lines that shows a symptom.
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
