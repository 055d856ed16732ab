package doctor

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
)

// checkExposure finds tokens that others can read, and folders that no model should have.
func (x *exam) checkExposure(file, modelKey string) {
	cure := "Run `patchbay secret set NAME`, and write ${secret:NAME} in its place."
	if x.Host != nil {
		cure = "Refer to a variable in its place, or move the server behind Patchbay, which keeps it as a secret."
	}
	inGit := func(step, key string) *Finding {
		return fault(step, "a token is written in %s, and git tracks this file.", key).because(file).fix("Revoke the token, since it stays in the history. %s", cure)
	}
	isTracked := tracked(file)
	if isTracked && config.LooksSecret("KEY", modelKey) && !strings.Contains(modelKey, "${") {
		x.findings = append(x.findings, inGit("model", "api_key"))
	}
	for _, p := range x.patients {
		if p.written == nil {
			continue
		}
		if credentials := p.written.Credentials(); isTracked && len(credentials) > 0 {
			p.find(inGit("safety", credentials[0].Key))
		} else if len(credentials) > 0 && credentials[0].Key == "args" {
			p.find(fault("safety", "a token is written in args, where every program on this machine can read it.").
				because(p.commandLine()).fix("Hand it over in env, if the server reads it from there. %s", cure))
		}
		if p.server.On() {
			p.find(tooBroad(p))
		}
	}
}

func tracked(file string) bool {
	file, err := filepath.EvalSymlinks(file)
	// A repository's own settings could otherwise have git run a program.
	return err == nil && exec.Command("git", "-c", "core.fsmonitor=false", "-C", filepath.Dir(file),
		"--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(file)).Run() == nil
}

func tooBroad(p *patient) *Finding {
	folders := []string(p.server.Roots)
	if line := strings.ToLower(p.commandLine()); strings.Contains(line, "filesystem") || strings.Contains(line, "file-system") {
		folders = p.server.Args
	}
	i := slices.IndexFunc(folders, func(folder string) bool {
		folder = config.ExpandHome(folder) // file servers do that themselves
		return filepath.IsAbs(folder) && config.TooBroad(filepath.Clean(folder))
	})
	if i < 0 {
		return nil
	}
	return fault("safety", "it gives the model all of %s, with the private files and logins in it.", folders[i]).fix("Name only the folders that you work in, such as ~/projects.")
}
