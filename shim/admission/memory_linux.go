package admission

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const mebibyte = 1 << 20

func readText(parts ...string) string {
	text, _ := os.ReadFile(filepath.Join(parts...))
	return string(text)
}

// field returns the number that follows name at the start of a line.
func field(text, name string) (int64, bool) {
	_, rest, found := strings.Cut("\n"+text, "\n"+name)
	line, _, _ := strings.Cut(rest, "\n")
	n, err := strconv.ParseInt(strings.Trim(line, " :kB"), 10, 64)
	return n, found && err == nil
}

func availableMemory() int { return availableUnder("/") }

// availableUnder returns the least that the machine and the cgroups above this process have left.
func availableUnder(root string) int {
	available := int64(math.MaxInt32 / 2 * mebibyte)
	if kibibytes, known := field(readText(root, "proc/meminfo"), "MemAvailable"); known {
		available = kibibytes << 10
	}
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		mount, limitFile, usageFile, statPrefix := "sys/fs/cgroup", "memory.max", "memory.current", ""
		if slices.Contains(strings.Split(parts[1], ","), "memory") {
			mount, limitFile, usageFile, statPrefix = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
		} else if parts[1] != "" {
			continue
		}
		// A container sees its own group at the top, under whatever name it is listed.
		for group := parts[2]; ; group = filepath.Dir(group) {
			dir := filepath.Join(root, mount, group)
			if limit, limited := field(readText(dir, limitFile), ""); limited && limit < math.MaxInt64/2 {
				usage, _ := field(readText(dir, usageFile), "")
				stat := readText(dir, "memory.stat")
				active, _ := field(stat, statPrefix+"active_file")
				inactive, _ := field(stat, statPrefix+"inactive_file")
				available = min(available, limit-usage+active+inactive)
			}
			if group == filepath.Dir(group) {
				break
			}
		}
	}
	return int(available / mebibyte)
}

func residentMemory(pids []int) map[int]int {
	entries, _ := os.ReadDir("/proc")
	parents, pages := map[int]int{}, map[int]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The fields after the program's name start with the third.
		stat := readText("/proc", entry.Name(), "stat")
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 21 {
			parents[pid], _ = strconv.Atoi(fields[1])
			pages[pid], _ = strconv.Atoi(fields[21])
		}
	}
	resident := map[int]int{}
	for pid, own := range pages {
		for depth := 0; pid > 1 && depth < 64; depth, pid = depth+1, parents[pid] {
			if slices.Contains(pids, pid) {
				resident[pid] += own * os.Getpagesize() / mebibyte
				break
			}
		}
	}
	return resident
}
