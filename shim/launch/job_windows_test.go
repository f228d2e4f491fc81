package launch

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const partVariable = "TEST_WINDOWS_PART"

// TestPart plays nvshim, a compiler that starts two helpers, or a helper.
func TestPart(t *testing.T) {
	dir, part := filepath.Dir(os.Args[0]), os.Getenv(partVariable)
	next := func(name, part string) Command {
		return Command{Path: filepath.Join(dir, name), Args: []string{"-test.run=TestPart"}, Env: append(os.Environ(), partVariable+"="+part)}
	}
	switch part {
	case "":
		t.Skip("other tests run this one")
	case "nvshim":
		_ = Replace(next("cl.exe", "compiler"))
	case "compiler":
		for _, name := range []string{"cicc.exe", "mspdbsrv.exe"} {
			command := next(name, "helper")
			helper := &exec.Cmd{Path: command.Path, Args: command.argv(), Env: command.Env}
			if err := helper.Start(); err != nil {
				t.Fatal(err)
			}
			fmt.Println(helper.Process.Pid)
		}
		word, _ := io.ReadAll(os.Stdin)
		code, _ := strconv.Atoi(string(word))
		os.Exit(code)
	}
	time.Sleep(5 * time.Minute)
}

// hasReaper reports whether process parent has started a copy of itself.
func hasReaper(parent int) bool {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	for ; err == nil; err = windows.Process32Next(snapshot, &entry) {
		if int(entry.ParentProcessID) == parent && windows.UTF16ToString(entry.ExeFile[:]) == "parent.exe" {
			return true
		}
	}
	return false
}

func TestCompilersEndButNotTheirServer(t *testing.T) {
	dir := t.TempDir()
	self, _ := os.Executable()
	program, err := os.ReadFile(self)
	for _, name := range []string{"parent.exe", "cl.exe", "cicc.exe", "mspdbsrv.exe"} {
		if err != nil || os.WriteFile(filepath.Join(dir, name), program, 0o700) != nil {
			t.Fatal("cannot copy the test:", err)
		}
	}
	for _, ending := range []string{"success", "Ctrl-C", "kill"} {
		t.Run(ending, func(t *testing.T) {
			parent := exec.Command(filepath.Join(dir, "parent.exe"), "-test.run=TestPart")
			parent.Env = append(os.Environ(), partVariable+"=nvshim")
			stdin, _ := parent.StdinPipe()
			stdout, _ := parent.StdoutPipe()
			if err := parent.Start(); err != nil {
				t.Fatal(err)
			}
			ids := bufio.NewReader(stdout)
			cicc, server := openHelper(t, ids), openHelper(t, ids)
			for !hasReaper(parent.Process.Pid) {
				time.Sleep(reaperDelay)
			}
			switch ending {
			case "kill":
				_ = parent.Process.Kill()
			case "Ctrl-C": // as a compiler ends when the console sends it
				fmt.Fprint(stdin, uint32(windows.STATUS_CONTROL_C_EXIT))
			}
			_, _ = stdin.Close(), parent.Wait()
			if ending != "success" && !ends(cicc, time.Minute) {
				t.Error("the compiler's helper lives on")
			}
			for hasReaper(parent.Process.Pid) {
				time.Sleep(reaperDelay)
			}
			if ends(server, 0) || ending == "success" && ends(cicc, 0) {
				t.Error("a process that should live on was ended")
			}
		})
	}
}

func openHelper(t *testing.T, ids *bufio.Reader) windows.Handle {
	line, _ := ids.ReadString('\n')
	id, _ := strconv.Atoi(strings.TrimSpace(line))
	process, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(id))
	if err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	t.Cleanup(func() {
		_ = windows.TerminateProcess(process, 0)
		ends(process, time.Minute)
		_ = windows.CloseHandle(process)
	})
	return process
}

func ends(process windows.Handle, within time.Duration) bool {
	event, _ := windows.WaitForSingleObject(process, uint32(within.Milliseconds()))
	return event == windows.WAIT_OBJECT_0
}
