package overlay

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/guest"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// addedToPrograms holds more files that join the standard library, in the build of a whole program.
//
//go:embed all:_program
var addedToPrograms embed.FS

// guestFolder is where the packages of the guest stand in the standard library.
const guestFolder = "internal/quorumsim/"

// KernelAsmflags is the -asmflags that go with [Files.WithKernel]. Package unix makes the calls that cannot fail, such as
// getpid, with an instruction of its own. This renames that code, so that the patch can define its names. To replace the
// file would be to replace its module, and put a path of this machine into the program.
const KernelAsmflags = "golang.org/x/sys/unix=-D=·SyscallNoError=·unused -D=·RawSyscallNoError=·unusedRaw"

// WithKernel is [Files.WithRuntime] for a whole program, which then runs only in the simulator.
func (f Files) WithKernel(t gotool.Tool) (Files, error) {
	arch := t.Codegen["GOARCH"]
	if t.Codegen["GOOS"] != "linux" || arch != "amd64" && arch != "arm64" {
		return nil, fmt.Errorf("whole programs run only on linux/amd64 and linux/arm64, not on %s/%s", t.Codegen["GOOS"], arch)
	}
	files := kernelSources()
	names, err := callNames(t.Root, arch)
	if err != nil {
		return nil, err
	}
	files[guestFolder+"linux/callnames.go"] = "package linux\n\nconst callNames = " + strconv.Quote(names) + "\n"
	return f.withPatch(t, files, slices.Concat(patch, programPatch(arch)))
}

// kernelSources returns the files that a program's standard library gains.
func kernelSources() map[string]string {
	files := sourcesIn(added, "_goroot")
	maps.Copy(files, sourcesIn(addedToPrograms, "_program"))
	for path, source := range sourcesIn(guest.Source, ".") {
		if !strings.HasSuffix(path, "_test.go") {
			files[guestFolder+path] = strings.ReplaceAll(source, `"`+traceback.Module+"/internal/guest/", `"`+guestFolder)
		}
	}
	return files
}

// sourcesIn returns the embedded files below a folder, by their paths from there.
func sourcesIn(embedded embed.FS, folder string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(embedded, folder, func(path string, entry fs.DirEntry, _ error) error { // Embedded files can be read.
		if !entry.IsDir() {
			source, _ := embedded.ReadFile(path)
			files[strings.TrimPrefix(path, folder+"/")] = string(source)
		}
		return nil
	})
	return files
}

var callNumber = regexp.MustCompile(`SYS_(\w+) += (\d+)`)

// callNames returns a line such as "0 read" for each system call. The toolchain's own copy of x/sys has the whole table.
func callNames(root, arch string) (string, error) {
	table, err := os.ReadFile(filepath.Join(root, "src/cmd/vendor/golang.org/x/sys/unix/zsysnum_linux_"+arch+".go"))
	var lines strings.Builder
	for _, call := range callNumber.FindAllStringSubmatch(string(table), -1) {
		fmt.Fprintf(&lines, "\n%s %s", call[2], strings.ToLower(call[1]))
	}
	return lines.String() + "\n", err
}
