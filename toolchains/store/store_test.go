package store

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

type sample struct {
	Text   string
	Number int64
	Yes    bool
	List   []Stamp
	Table  map[string]string
	Next   *sample
}

var full = sample{"a b\n\xff 3 ", -7, true, []Stamp{{Path: "p"}, {}}, map[string]string{"": "x", "k": ""}, &sample{Table: map[string]string{}}}

func TestFlattenReadsBackWhole(t *testing.T) {
	data := Flatten(full)
	var got sample
	if err := Unflatten(data, &got); err != nil || !reflect.DeepEqual(got, full) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, damaged := range [][]byte{nil, data[:len(data)/2], append(data, 'x')} {
		if Unflatten(damaged, &sample{}) == nil {
			t.Errorf("%q was accepted", damaged)
		}
	}
}

func FuzzUnflatten(f *testing.F) {
	f.Add(Flatten(full))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second sample
		if Unflatten(data, &first) == nil && (Unflatten(Flatten(first), &second) != nil || !reflect.DeepEqual(first, second)) {
			t.Errorf("%+v reads back as %+v", first, second)
		}
	})
}

func TestRememberLearnsAgainOnlyAfterAChange(t *testing.T) {
	s, watched := Store(t.TempDir()), filepath.Join(t.TempDir(), "file")
	calls, life := 0, time.Hour
	ask := func() int {
		fact, _ := Remember(s, []string{"key"}, func(seen *Stamps) (int, error) {
			seen.Watch(watched)
			seen.ExpireIn(life)
			calls++
			return calls, nil
		})
		return fact
	}
	first, again := ask(), ask()
	life = -time.Hour
	if err := os.WriteFile(watched, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := [4]int{first, again, ask(), ask()}; got != [4]int{1, 1, 2, 3} {
		t.Errorf("got %v", got)
	}
}

func TestAFailedMakeDirLeavesNothing(t *testing.T) {
	dir, failure := filepath.Join(t.TempDir(), "made"), errors.New("no space")
	err := MakeDir(dir, func() bool { return false }, func(aside string) error {
		return errors.Join(os.WriteFile(filepath.Join(aside, "half"), nil, 0o600), failure)
	})
	if !errors.Is(err, failure) || StampOf(dir).Size >= 0 || StampOf(dir+PartialSuffix).Size >= 0 {
		t.Errorf("got %v, or a folder is left", err)
	}
}
