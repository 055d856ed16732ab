// Package files is the built-in server that reads, searches and changes the
// files inside the allowed folders.
package files

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/tool"
)

// Options configure the server.
type Options struct {
	// Roots are the allowed folders; none means the working directory.
	// Hide adds globs to the credentials that are hidden by default.
	Roots, Hide []string
	// Write adds the tools that change files.
	Write bool
	// Private are Patchbay's own config file and state folders, which are never reachable.
	Private []string
}

type server struct {
	space *confine.Space
}

// New returns the server. It opens no root until a call needs it.
func New(opts Options) (*tool.Server, error) {
	if len(opts.Roots) == 0 {
		opts.Roots = []string{"."}
	}
	space, err := confine.New(confine.Options{Roots: opts.Roots, Hide: opts.Hide, Private: opts.Private})
	if err != nil {
		return nil, err
	}
	for i, root := range space.Roots() {
		if filepath.Clean(opts.Roots[i]) == "." && config.TooBroad(root) {
			return nil, fmt.Errorf(`its root is the working directory, and %s is too broad to serve unless it is named. `+
				`Start in a project's folder, or set roots = ["~/projects"]`, root)
		}
	}
	f := &server{space: space}
	s := tool.NewServer("files", "Files in "+strings.Join(space.Roots(), ", ")+". Relative paths start at the first of these folders.")
	f.addReaders(s)
	return s, nil
}

func (f *server) addReaders(s *tool.Server) {
	tool.Add(s, tool.Spec{
		Name: "read",
		Description: "Read a text file, whole or by line range, or view an image. Use it when you know the path; use find to look for one. " +
			"A long file comes in pages. Credentials such as .env are hidden.",
		ReadOnly: true, SelfPaged: true,
	}, f.read).Preview(func(_ context.Context, in readArgs) tool.Effect { return f.effectAt(in.Path) })
	tool.Add(s, tool.Spec{
		Name: "list",
		Description: "List the files and subfolders of a folder (directory), or a tree with depth. Use it to see what is there. " +
			"Folders end in /, links in @. With no path, it also names the allowed folders.",
		ReadOnly: true,
	}, f.list).Preview(func(_ context.Context, in listArgs) tool.Effect { return f.effectAt(in.Path) })
}

// effectAt tells rules what the path argument really names.
func (f *server) effectAt(path string) tool.Effect {
	p, err := f.space.Resolve(path)
	if err != nil {
		return tool.Effect{}
	}
	return tool.Effect{Resolved: map[string][]string{"path": p.Spellings()}}
}
