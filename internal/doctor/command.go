package doctor

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/proc"
)

// locate returns where the child finds a file.
func (p *patient) locate(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(p.dir, file)
}

// launchFault explains why a command could not be run at all.
func (x *exam) launchFault(p *patient, err error) *Finding {
	command := p.server.Command
	if cwd := p.server.Cwd; cwd != "" {
		if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
			return fault("command", "its cwd, %s, is not a folder.", cwd).fix("Correct cwd, or create the folder.")
		}
	}
	path, _ := p.getenv("PATH")
	program, _ := proc.LookPath(command, path)
	info, missing := os.Stat(p.locate(program))
	switch words := strings.Fields(command); {
	case strings.Contains(command, "://"):
		return fault("transport", "its command is an address.").fix("Write %s in place of command.", x.setting("url", command))
	case program != "" && missing == nil:
		return x.unrunnable(p.locate(program), info, err)
	case p.terminalOnly(command) != "":
		found := p.terminalOnly(command)
		return fault("command", "%s is on this terminal's PATH, but not on the one that %s gives it.", command, x.title()).because("PATH="+path).
			fix("Set %s. If it runs other programs, also add %s.", x.setting("command", found), x.pathWith(found, path))
	case len(words) > 1 && (filepath.Base(words[0]) == words[0] || strings.HasPrefix(words[1], "-") || isFile(words[0])):
		return fault("command", "its command has the arguments in it.").
			fix("Set %s and %s.", x.setting("command", words[0]), x.setting("args", append(words[1:], p.server.Args...)))
	case program == "":
		return x.notInstalled("command", command).because("PATH=" + path)
	}
	return x.missingFile("command", command)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// pathWith says how to put a program's folder on a child's PATH.
func (x *exam) pathWith(program, path string) string {
	return x.envSetting("PATH", filepath.Dir(program)+string(filepath.ListSeparator)+path)
}

// unrunnable explains why a file that exists did not run.
func (x *exam) unrunnable(file string, info fs.FileInfo, err error) *Finding {
	interpreter := interpreterOf(file)
	switch {
	case info.IsDir():
		return fault("command", "%s is a folder.", file).fix("Name the program inside it as the command.")
	case errors.Is(err, fs.ErrPermission):
		return fault("command", "%s is not executable.", file).fix("Run `chmod +x %s`, or name its interpreter as the command.", file)
	case strings.HasSuffix(interpreter, "\r"):
		return fault("command", "%s has Windows line ends, which spoil its #! line.", file).fix("Save it with LF line ends.")
	case errors.Is(err, fs.ErrNotExist) && interpreter != "":
		return fault("runtime", "%s needs %s, which does not exist.", file, interpreter).fix("Install that, or install the server again if its environment has moved.")
	case errors.Is(err, syscall.ENOEXEC):
		return fault("command", "%s is not a program for this machine, and has no #! line.", file).
			fix("Name its interpreter as the command, and put the file in args.")
	}
	return fault("command", "%s could not be started.", file).because(err.Error()).fix("Correct what that names; the command must run on %s's machine.", x.title())
}

// interpreterOf returns what a script's #! line names, or "".
func interpreterOf(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadSlice('\n')
	if interpreter, ok := strings.CutPrefix(string(line), "#!"); ok {
		return strings.Trim(interpreter, " \n")
	}
	return ""
}

func (x *exam) notInstalled(step, program string) *Finding {
	f := fault(step, "%s is not installed, or not on PATH.", program)
	switch program {
	case "node", "npx", "npm":
		return f.fix("Install Node.js, which has it: https://nodejs.org")
	case "uv", "uvx":
		return f.fix("Install uv, which has it: https://docs.astral.sh/uv")
	case "python", "pip":
		if _, err := exec.LookPath(program + "3"); err == nil {
			return f.fix("Use %s3, which this machine has.", program)
		}
	}
	return f.fix("Install it, or give its absolute path in the config that %s reads.", x.title())
}

// missingFile explains a path that the child did not find.
func (x *exam) missingFile(step, file string) *Finding {
	if rest, ok := strings.CutPrefix(file, "~"); ok {
		home, _ := os.UserHomeDir()
		return fault(step, "%s does not expand the ~ in %s.", x.title(), file).fix("Write it as %s.", filepath.Join(home, rest))
	}
	if absolute, _ := filepath.Abs(file); isFile(absolute) && absolute != file {
		return fault(step, "%s is a relative path, and %s starts the server in another folder.", file, x.title()).fix("Write it as %s.", absolute)
	}
	return fault(step, "%s does not exist.", file).fix("Correct the path, or build or install the server.")
}

// desktopPath finds a command that works only if the host has a terminal's PATH.
func (x *exam) desktopPath(p *patient) *Finding {
	command := p.server.Command
	if x.Host.Launch.Desktop != hosts.Sometimes || command == "" || p.server.Env["PATH"] != "" {
		return nil
	}
	if _, err := proc.LookPath(command, hosts.SystemPath()); err == nil {
		return nil
	}
	found, _ := exec.LookPath(command)
	return warning("command", "%s is only on the terminal's PATH, which %s may not have when it is opened from the desktop.", command, x.title()).
		fix("Set %s.", x.setting("command", found))
}
