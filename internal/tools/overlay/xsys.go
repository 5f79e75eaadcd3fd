package overlay

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// directCall finds the functions of golang.org/x/sys/unix that call Linux without going through package syscall.
var directCall = regexp.MustCompile(`(?m)^TEXT ·(\w*SyscallNoError)(\(SB\).*\n)`)

// WithoutDirectCalls returns the files together with what sends those to the simulated kernel too, if a program has them.
func (f Files) WithoutDirectCalls(t gotool.Tool, packages gotool.Packages, scratch string) (Files, error) {
	all := Files{}
	maps.Copy(all, f)
	for _, p := range packages {
		if p.ImportPath != "golang.org/x/sys/unix" {
			continue
		}
		file := filepath.Join(p.Dir, "asm_linux_"+t.Codegen["GOARCH"]+".s")
		source, err := os.ReadFile(f.Source(file))
		if err != nil {
			return nil, err
		}
		edited := directCall.ReplaceAllString(string(source), "$0\tJMP syscall·simNoError(SB)\nTEXT ·unused$1$2")
		edited = strings.ReplaceAll(edited, "syscall·gettimeofday(SB)", "syscall·simTimeOfDay(SB)")
		if err := all.Put(scratch, file, []byte(edited)); err != nil {
			return nil, err
		}
	}
	return all, nil
}
