package msvc

import (
	"slices"
	"testing"

	"nvshim/toolchains/environ"
)

func FuzzToolOutput(f *testing.F) {
	f.Add(`C:\VS\VC\Tools\MSVC\14.39.33519\bin\Hostx64\x64\cl.exe`, "Compiler Version 19.39.33523 for x64\r\nPATH=a;\"b c\"\r\nLIB=d\\\r\n")
	f.Fuzz(func(t *testing.T, path, printed string) {
		ParseCompiler(path)
		ParseBanner(printed)
		OldestCUDA(printed)
		before := environ.Env{"PATH=" + path}
		Captured(path, before, printed).Apply(before)
		for _, word := range environ.SplitWindows(printed) {
			if again := environ.SplitWindows(environ.QuoteWindows(word)); !slices.Equal(again, []string{word}) {
				t.Errorf("%q reads back as %q", word, again)
			}
		}
	})
}
