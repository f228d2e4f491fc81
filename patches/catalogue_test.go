package patches_test

import (
	"testing"

	"nvshim/patches"
)

func builtInKinds(t *testing.T) patches.Catalogue {
	t.Helper()
	catalogue, err := patches.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return catalogue
}

func TestBuiltInKindsAreComplete(t *testing.T) {
	for _, kind := range builtInKinds(t) {
		t.Run(kind.ID, func(t *testing.T) {
			if err := kind.Validate(); err != nil {
				t.Error(err)
			}
			if err := kind.CheckExamples(); err != nil {
				t.Error(err)
			}
			if kind.Cause == "" || kind.Cure == "" {
				t.Error("a kind needs a cause and a cure")
			}
		})
	}
}
