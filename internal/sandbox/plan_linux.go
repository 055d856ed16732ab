package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// systemPaths are globs of what any program needs to run. /etc as a whole holds secrets.
const systemPaths = `
	/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu
	/etc/alternatives /etc/ld.so.* /etc/ld-musl-* /etc/fonts /etc/java* /etc/python3* /etc/mime.types
	/etc/passwd /etc/group /etc/localtime /etc/timezone /etc/os-release
	/etc/nsswitch.conf /etc/hosts /etc/host.conf /etc/resolv.conf /etc/gai.conf /etc/services /etc/protocols
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf`

const (
	devices  = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom"
	maxLinks = 40
)

// A plan is all that the copy needs to know.
type plan struct {
	Program, Dir string
	Network      bool
	// Nodes make up the child's file system, each after those above it.
	Nodes []node
}

// A node is one thing in the child's file system. No folder in its Path is a link.
type node struct {
	Path   string
	Kind   kind
	Target string `json:",omitzero"` // of a link
}

// A kind says what a node is. Of two at one path, the later kind covers the earlier.
type kind int

const (
	folder    kind = iota // an empty folder, unless something else is there
	link                  // a symbolic link
	scratch               // an empty folder in memory, to write in
	readable              // the machine's file or folder, read-only
	writable              // the same, to write in
	processes             // the sandbox's own /proc
	blank                 // an empty cover over a private path
)

func newPlan(cmd *exec.Cmd, policy Policy) (*plan, error) {
	dir, err := filepath.Abs(cmd.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("its working directory cannot be used: %w. Correct `cwd`", err)
	}
	p := &plan{Dir: dir, Network: policy.Network}
	p.Program = p.absolute(cmd.Path)
	if err := p.grantListed(policy); err != nil {
		return nil, err
	}
	if _, err := os.Stat(p.Program); err != nil {
		return nil, err
	}
	p.grantImplied(p.Program)
	for pattern := range strings.FieldsSeq(systemPaths) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			p.grantImplied(path)
		}
	}
	for _, path := range policy.Private {
		if err := p.withhold(path); err != nil {
			return nil, err
		}
	}
	p.addFixtures()
	slices.SortFunc(p.Nodes, func(a, b node) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) })
	p.Nodes = slices.Compact(p.Nodes)
	return p, nil
}

func (p *plan) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

func (p *plan) grantListed(policy Policy) error {
	for i, path := range slices.Concat(policy.Read, policy.Write) {
		if path == "" {
			return errors.New("its sandbox lists an empty path. Name a file or folder, or remove it")
		}
		end, links, err := trace(p.absolute(path))
		if err != nil {
			return fmt.Errorf("its sandbox lists %s, which cannot be reached: %w. Create it, or correct the path", path, err)
		}
		access := readable
		if i >= len(policy.Read) {
			access = writable
		}
		p.Nodes = append(append(p.Nodes, links...), node{Path: end, Kind: access})
	}
	if i := slices.IndexFunc(p.Nodes, p.changeable); i >= 0 {
		return fmt.Errorf("its sandbox lists a path through the link %s, which the server could point anywhere. List the path that it leads to", p.Nodes[i].Path)
	}
	return nil
}

// grantImplied lets the child read a path that the policy does not list, if it exists.
func (p *plan) grantImplied(path string) {
	end, links, err := trace(path)
	if err != nil || slices.ContainsFunc(links, p.changeable) {
		return
	}
	p.Nodes = append(p.Nodes, links...)
	if !p.inside(end, writable) {
		p.Nodes = append(p.Nodes, node{Path: end, Kind: readable})
	}
}

// withhold blanks a private path out of what can be read. A cover would not keep
// a child that may write above it from renaming a folder and putting another in its place.
func (p *plan) withhold(path string) error {
	if path == "" {
		return nil
	}
	path, _ = filepath.Abs(path)
	end, links, err := trace(path)
	if p.inside(end, writable) || slices.ContainsFunc(links, p.changeable) {
		return fmt.Errorf("its sandbox would let it write %s, Patchbay's own configuration or state, and so run anything. List narrower folders in `write`", path)
	}
	if err == nil && p.inside(end, readable) {
		p.Nodes = append(p.Nodes, node{Path: end, Kind: blank})
	}
	return nil
}

func (p *plan) addFixtures() {
	for path := range strings.FieldsSeq(devices) {
		p.Nodes = append(p.Nodes, node{Path: path, Kind: writable})
	}
	p.Nodes = append(p.Nodes,
		node{Path: p.Dir, Kind: folder},
		node{Path: "/tmp", Kind: scratch},
		node{Path: "/dev/shm", Kind: scratch},
		node{Path: "/proc", Kind: processes},
		node{"/dev/fd", link, "/proc/self/fd"},
		node{"/dev/stdin", link, "fd/0"},
		node{"/dev/stdout", link, "fd/1"},
		node{"/dev/stderr", link, "fd/2"},
	)
}

// changeable reports whether n is a link that the child could redirect, and so widen its next start.
func (p *plan) changeable(n node) bool { return n.Kind == link && p.inside(n.Path, writable) }

// inside reports whether path is at or below a node of one of the kinds.
func (p *plan) inside(path string, kinds ...kind) bool {
	return slices.ContainsFunc(p.Nodes, func(n node) bool {
		return slices.Contains(kinds, n.Kind) && strings.HasPrefix(path+"/", strings.TrimSuffix(n.Path, "/")+"/")
	})
}

// trace returns where an absolute path ends, and the links on the way there,
// which the child needs in order to use the same spelling. With an error, it
// returns how far it came.
func trace(path string) (end string, links []node, err error) {
	end = "/"
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(end, name)
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.EINVAL): // not a link
			end = next
			continue
		case err != nil:
			return end, links, errors.Unwrap(err)
		case len(links) == maxLinks:
			return end, links, syscall.ELOOP
		case filepath.IsAbs(target):
			end = "/"
		}
		links, rest = append(links, node{next, link, target}), target+"/"+rest
	}
	return end, links, nil
}
