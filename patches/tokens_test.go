package patches

import (
	"slices"
	"strings"
	"testing"
)

func TestTokenize(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"nothing", " \t\r\n", nil},
		{"words and marks", "a_1>=80;", []string{"a_1", ">", "=", "80", ";"}},
		{"line comment", "a // b\r\nc", []string{"a", "c"}},
		{"block comment", "a/* b\n*/c", []string{"a", "c"}},
		{"a comment's opening star does not close it", "a /*/ b */ c", []string{"a", "c"}},
		{"unclosed comment", "a /* b", []string{"a"}},
		{"continued lines", "a \\\n b \\\r\n c", []string{"a", "b", "c"}},
		{"string", `f("// \" /*", b)`, []string{"f", "(", `"// \" /*"`, ",", "b", ")"}},
		{"continued string", "\"a\\\r\nb\" c", []string{"\"a\\\r\nb\"", "c"}},
		{"unclosed string", "\"a\nb\"", []string{`"`, "a", "b", `"`}},
		{"backslash at the end", `"\`, []string{`"`, `\`}},
		{"quote as a character", `'"' a '\"' "b"`, []string{"'", `"`, "'", "a", "'", `\`, `"`, "'", `"b"`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, token := range tokenize(test.text) {
				got = append(got, token.text)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("tokenize(%q) = %q, want %q", test.text, got, test.want)
			}
		})
	}
}

func TestContains(t *testing.T) {
	for _, test := range []struct {
		text, anchor string
		want         bool
	}{
		{"#  if ARCH>=800", "#if ARCH >= 800", true},
		{"f(int /* x */\n  y)", "f(int y)", true},
		{"#if ARCH >= 8000", "#if ARCH >= 800", false},
		{"my_sinpi(x)", "sinpi(x)", false},
		{"// sinpi(x)", "sinpi(x)", false},
		{`puts("sinpi(x)")`, "sinpi(x)", false},
		{"a b", "a b c", false},
		{"a", " // nothing", false},
	} {
		if got := Contains(test.text, test.anchor); got != test.want {
			t.Errorf("Contains(%q, %q) = %v", test.text, test.anchor, got)
		}
	}
}

func TestFindDoesNotOverlap(t *testing.T) {
	if got, want := find(tokenize("a a a  a a"), "a a"), []span{{0, 3}, {4, 8}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzTokenize(f *testing.F) {
	f.Add("#define A(x) \"a\\\"\" /* b */ \\\r\n '\"' // c")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range tokenize(text) {
			if token.text == "" || token.start < end || !strings.HasPrefix(text[token.start:], token.text) {
				t.Fatalf("token %q does not stand at %d", token.text, token.start)
			}
			end = token.start + len(token.text)
		}
	})
}
