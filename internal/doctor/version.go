package doctor

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// checkHostVersion finds a host that is older than its remote servers' transport.
func (x *exam) checkHostVersion(ctx context.Context) {
	launch := x.Host.Launch
	i := slices.IndexFunc(x.patients, func(p *patient) bool { return p.listing != nil && p.listing.Transport == "http" })
	if i < 0 || launch.HTTPSince == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, launch.Program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // a host that is not on PATH has no version to judge
	if have := version(string(out)); have != nil && slices.Compare(have, version(launch.HTTPSince)) < 0 {
		x.patients[i].find(fault("host", "%s is too old for a server on Streamable HTTP, which it has had since %s.", x.title(), launch.HTTPSince).
			because(strings.TrimSpace(string(out))).fix("Upgrade %s.", x.title()))
	}
}

// version returns the numbers of the first version in s, or nil.
func version(s string) (numbers []int) {
	for part := range strings.FieldsFuncSeq(regexp.MustCompile(`\d+(\.\d+)+`).FindString(s), func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}
