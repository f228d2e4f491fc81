package rules

import (
	"fmt"
	"strings"
	"testing"

	"nvshim/shim/args"
)

// BenchmarkLongLines plans lines of one kind of argument. The time for each must not grow with their number.
func BenchmarkLongLines(b *testing.B) {
	for name, form := range map[string]string{
		"includes":      "-I/cuda/include -I/part%d",
		"objects":       "part%d.o",
		"sources":       "part%d.cu",
		"gcc":           "-fpart%d -z part%[1]d",
		"msvc":          "/wd%d",
		"libraries":     "-L/part%d -lcudart -Wl,--as-needed",
		"architectures": "-gencode=arch=compute_80,code=sm_80 -DPART%d",
	} {
		for _, count := range []int{1000, 10000} {
			words := []string{"a.cu"}
			for i := range count {
				words = append(words, strings.Fields(fmt.Sprintf(form, i))...)
			}
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				build := testBuild(b, "12.4 8.6")
				for b.Loop() {
					if _, err := ForNVCC(build, testWorld{}, args.Split(args.NVCC, words...), Repairs{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(words)), "ns/argument")
			})
		}
	}
}
