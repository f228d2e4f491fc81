package patches

import (
	"regexp"
	"slices"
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
