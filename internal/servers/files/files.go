// Package files is the built-in server that reads, searches and changes the
// files inside the allowed folders.
package files

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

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
	// changing makes changes take turns, so that two edits of one file both hold.
	changing sync.Mutex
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
	if opts.Write {
		f.addWriters(s)
	}
	f.addResources(s)
	tool.AddPrompt(s, tool.Prompt{Name: "review", Description: "Review the code in a file or folder."}, f.review)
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
	tool.Add(s, tool.Spec{
		Name: "find",
		Description: "Find files and folders by name with a glob. Use it to locate a file; use search to look inside files. " +
			"Skips what Git ignores. A lower-case pattern matches any case.",
		ReadOnly: true,
	}, f.find).Preview(func(_ context.Context, in findArgs) tool.Effect { return f.effectAt(in.Path) })
	tool.Add(s, tool.Spec{
		Name: "search",
		Description: "Search the contents of files for text or a regular expression, like grep, and get path:line:text for each match. " +
			"Use it to find where something is written. Matches lie within one line. Skips binaries and what Git ignores.",
		ReadOnly: true,
	}, f.search).Preview(func(_ context.Context, in searchArgs) tool.Effect { return f.effectAt(in.Path) })
}

func (f *server) addWriters(s *tool.Server) {
	tool.Add(s, tool.Spec{
		Name: "write",
		Description: "Create a text file and its folders, or replace a file's whole content, which the user may have to confirm. " +
			"Use edit to change part of a file.",
		Destructive: true, Idempotent: true,
	}, f.write).Preview(f.previewWrite)
	tool.Add(s, tool.Spec{
		Name: "edit",
		Description: "Replace exact text in a file, and get the diff. Use it for any change to an existing file. " +
			"The old text must occur once, so include enough of its surroundings. Line ends and encoding are kept.",
	}, f.edit).Preview(func(_ context.Context, in editArgs) tool.Effect { return f.effectAt(in.Path) })
	tool.Add(s, tool.Spec{
		Name:        "move",
		Description: "Move or rename a file or folder, creating the folders above it. The user may have to confirm replacing a file.",
		Destructive: true,
	}, f.move).Preview(f.previewMove)
	tool.Add(s, tool.Spec{
		Name:        "delete",
		Description: "Delete a file, a link or an empty folder for good. The user may have to confirm it.",
		Destructive: true, Idempotent: true,
	}, f.delete).Preview(f.previewDelete)
}
