package admission

import (
	"fmt"
	"io"
	"os"
	"testing"
	"testing/fstest"

	"nvshim/toolchains/environ"
)

func TestAvailableMemory(t *testing.T) {
	const gib = 1 << 30
	for want, files := range map[int]map[string]any{
		8192: {"proc/self/cgroup": "0::/a", "sys/fs/cgroup/a/memory.max": "max"},
		2048: {
			"proc/self/cgroup": "0::/job/step", "sys/fs/cgroup/job/step/memory.max": "max", "sys/fs/cgroup/job/memory.max": 4 * gib,
			"sys/fs/cgroup/job/memory.current": 3 * gib, "sys/fs/cgroup/job/memory.stat": fmt.Sprint("anon 1\ninactive_file ", gib),
		},
		1024: {
			"proc/self/cgroup":                           "3:cpu:/x\n4:memory:/docker/abc",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": 2 * gib, "sys/fs/cgroup/memory/memory.usage_in_bytes": gib,
		},
	} {
		tree := fstest.MapFS{"proc/meminfo": {Data: []byte("MemFree: 1 kB\nMemAvailable:    8388608 kB\n")}}
		for name, value := range files {
			tree[name] = &fstest.MapFile{Data: fmt.Appendln(nil, value)}
		}
		root := t.TempDir()
		if err := os.CopyFS(root, tree); err != nil {
			t.Fatal(err)
		}
		if got := availableUnder(root); got != want {
			t.Errorf("got %d MiB, want %d", got, want)
		}
	}
}

func TestTokensAreBorrowedAndGivenBack(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = writer.WriteString("ab")
	env := environ.Env{fmt.Sprintf("MAKEFLAGS=s -j3 --jobserver-auth=%d,%d", reader.Fd(), writer.Fd())}
	first, giveBack := takeTokens(env, 5)
	second, giveBackNone := takeTokens(env, 5)
	giveBack()
	giveBackNone()
	_ = writer.Close()
	if left, _ := io.ReadAll(reader); first != 2 || second != 0 || string(left) != "ab" {
		t.Errorf("took %d and %d tokens, and left %q", first, second, left)
	}
}
