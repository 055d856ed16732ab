package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// doomed is the effect of a change that is sure to fail, which nobody should be asked to confirm.
var doomed = tool.Effect{Class: tool.Write}

type writeArgs struct {
	Path    string `json:"path" min:"1" jsonschema:"file to create or replace"`
	Content string `json:"content" jsonschema:"its whole text"`
}

func (f *server) previewWrite(_ context.Context, in writeArgs) tool.Effect {
	p, err := f.space.Resolve(in.Path)
	if err != nil {
		return doomed
	}
	effect := effectOn(p)
	effect.Class = classOfPlacing(p)
	return effect
}

func (f *server) write(ctx context.Context, in writeArgs) (string, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	p, err := f.space.Resolve(in.Path)
	if err != nil {
		return "", err
	}
	size := text.Size(int64(len(in.Content)))
	file, old, err := p.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("Created %s (%s).", p, size), explainTaken(p, p.Create([]byte(in.Content)))
	} else if err != nil {
		return "", err
	}
	_ = file.Close()
	if !tool.Allowed(ctx, tool.Destructive) {
		return "", explainTaken(p, fs.ErrExist)
	}
	return fmt.Sprintf("Replaced %s (%s, was %s).", p, size, text.Size(old.Size())), p.Replace([]byte(in.Content), old)
}

type moveArgs struct {
	From string `json:"from" min:"1" jsonschema:"file or folder to move"`
	To   string `json:"to" min:"1" jsonschema:"the new path, including the name"`
}

func (f *server) ends(in moveArgs) (from, to confine.Path, err error) {
	from, errFrom := f.space.ResolveLink(in.From)
	to, errTo := f.space.ResolveLink(in.To)
	return from, to, cmp.Or(errFrom, errTo)
}

func (f *server) previewMove(_ context.Context, in moveArgs) tool.Effect {
	from, to, err := f.ends(in)
	if err != nil {
		return doomed
	}
	return tool.Effect{Class: classOfPlacing(to), Resolved: map[string][]string{"from": from.Spellings(), "to": to.Spellings()}}
}

func (f *server) move(ctx context.Context, in moveArgs) (string, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	from, to, err := f.ends(in)
	if err != nil {
		return "", err
	}
	if err := checkRules(ctx, from, to); err != nil {
		return "", err
	}
	old, err := to.Lstat()
	if err == nil && old.IsDir() {
		return "", fmt.Errorf("%s is a folder, and folders are never replaced. To move into it, end `to` with the new name.", to)
	}
	if err == nil && tool.Allowed(ctx, tool.Destructive) {
		return fmt.Sprintf("Moved %s to %s, replacing the file there.", from, to), from.Move(ctx, to, true)
	}
	return fmt.Sprintf("Moved %s to %s.", from, to), explainTaken(to, from.Move(ctx, to, false))
}

type deleteArgs struct {
	Path string `json:"path" min:"1" jsonschema:"file, link or empty folder"`
}

func (f *server) previewDelete(_ context.Context, in deleteArgs) tool.Effect {
	p, err := f.space.ResolveLink(in.Path)
	if err != nil {
		return doomed
	}
	effect := effectOn(p)
	if _, err := p.Lstat(); err != nil {
		effect.Class = doomed.Class
	}
	return effect
}

func (f *server) delete(ctx context.Context, in deleteArgs) (string, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	p, err := f.space.ResolveLink(in.Path)
	if err != nil {
		return "", err
	}
	if !tool.Allowed(ctx, tool.Destructive) {
		_, err := p.Lstat()
		return "", cmp.Or(err, fmt.Errorf("%s appeared after this call was checked, so it was kept. Call again to delete it.", p))
	}
	return fmt.Sprintf("Deleted %s.", p), p.Remove()
}

// classOfPlacing returns the class of putting something at p.
func classOfPlacing(p confine.Path) tool.Class {
	if info, err := p.Lstat(); err != nil || info.IsDir() {
		return tool.Write
	}
	return tool.Destructive
}

// explainTaken words the error for a file that appeared at p after the call was authorised.
func explainTaken(p confine.Path, err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s appeared after this call was checked, so nothing was changed. Call again to replace it, or choose another name.", p)
	}
	return err
}
