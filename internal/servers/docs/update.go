package docs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sync/errgroup"

	"github.com/patchbay/patchbay/internal/servers/docs/passage"
	"github.com/patchbay/patchbay/internal/text"
)

// What has been read is saved at either limit, which bounds the work that a kill loses.
const (
	batchPassages = 4000
	batchTime     = time.Second
)

// update brings the index up to date with the folders. If the index is damaged, it makes a new one.
func (d *server) update(ctx context.Context, p *pass) error {
	found, err := d.survey(ctx)
	if err != nil {
		return err
	}
	p.change(func(s *status) { s.documents = len(found.files) })
	if err = d.apply(ctx, found, p); damaged(err) {
		d.discardIndex()
		err = d.apply(ctx, found, p)
	}
	return d.explain(err)
}

func (d *server) discardIndex() {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		_ = os.Remove(d.file + suffix)
	}
}

func damaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

func (d *server) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the index %s cannot be used: %w. Check that its folder is writable and has room, or delete the file to have it made again", d.file, err)
}

func (d *server) apply(ctx context.Context, found *survey, p *pass) error {
	x, err := openIndex(ctx, d.file)
	if err != nil {
		return err
	}
	defer x.Close()
	known, err := x.records(ctx)
	if err != nil {
		return err
	}
	var stale []file
	var gone []document
	for name, f := range found.files {
		if r := known[name]; !r.settled || r.stamp != f.stamp.id {
			stale = append(stale, f)
		}
	}
	for name := range known {
		if _, ok := found.files[name]; !ok {
			gone = append(gone, document{name: name, gone: true})
		}
	}
	if err := x.save(ctx, gone); err != nil {
		return err
	}
	if err := d.readAll(ctx, x, stale, known, p); err != nil {
		return err
	}
	unread, err := x.problems(ctx)
	if err != nil {
		return err
	}
	p.change(func(s *status) {
		s.unread = slices.Compact(slices.Sorted(slices.Values(append(unread, found.unread...))))
	})
	if d.embedder == nil {
		return nil
	}
	if len(stale)+len(gone) > 0 {
		if err := x.dropUnusedVectors(ctx); err != nil {
			return err
		}
	}
	return d.embedAll(ctx, x, p)
}

// readAll reads files on every core, and saves them from one goroutine.
func (d *server) readAll(ctx context.Context, x index, files []file, known map[string]record, p *pass) error {
	reader := &passage.Reader{CacheDir: filepath.Join(filepath.Dir(d.file), "pdf-engine")}
	defer reader.Close()
	todo, read := make(chan file, len(files)), make(chan document, runtime.GOMAXPROCS(0))
	for _, f := range files {
		todo <- f
	}
	close(todo)
	workers, ctx := errgroup.WithContext(ctx)
	for range min(len(files), runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			terms := termCache{}
			for f := range todo {
				doc := d.read(ctx, reader, terms, f, known[f.name])
				if ctx.Err() != nil { // Its problem may be only that.
					return ctx.Err()
				}
				select {
				case read <- doc:
				case <-ctx.Done():
				}
			}
			return nil
		})
	}
	workers.Go(func() error { return saveAll(ctx, x, read, len(files), p) })
	return workers.Wait()
}

func saveAll(ctx context.Context, x index, read <-chan document, total int, p *pass) error {
	ticker := time.NewTicker(batchTime)
	defer ticker.Stop()
	var batch []document
	for done, passages := 0, 0; done < total; {
		p.change(func(s *status) { s.activity = fmt.Sprintf("read %d of %s", done, text.Count(total, "document")) })
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		case doc := <-read:
			batch, passages, done = append(batch, doc), passages+len(doc.entries), done+1
			p.change(func(s *status) { s.steps++ })
			if passages < batchPassages && done < total {
				continue
			}
		}
		if err := x.save(ctx, batch); err != nil {
			return err
		}
		batch, passages = nil, 0
	}
	return nil
}

// read returns a file as the index is to hold it. If its bytes are those of
// before, it is not split again.
func (d *server) read(ctx context.Context, reader *passage.Reader, terms termCache, f file, before record) document {
	doc := document{name: f.name, record: record{stamp: f.stamp.id}}
	settled := f.stamp.settled() // before the read, since an edit could follow it at once
	data, err := d.bytesOf(f.name)
	if err != nil {
		doc.problem = err.Error()
		return doc
	}
	doc.settled, doc.digest = settled, fmt.Sprintf("%x", sha256.Sum256(data))[:32]
	if doc.same = doc.digest == before.digest; doc.same {
		return doc
	}
	passages, err := reader.Split(ctx, f.name, data)
	if err != nil {
		doc.problem = fmt.Sprintf("%s: %v.", f.name, err)
	}
	if errors.Is(err, passage.ErrEngine) { // The next search tries again.
		doc.settled, doc.digest = false, ""
	}
	doc.title = terms.of(f.title)
	for _, p := range passages {
		doc.entries = append(doc.entries, entry{p, terms.of(p.Heading), terms.of(p.Text), meaningKey(p)})
	}
	return doc
}

func (d *server) bytesOf(name string) ([]byte, error) {
	p, err := d.space.Resolve(name)
	if err != nil {
		return nil, err
	}
	f, info, err := p.Open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info.Size() > passage.MaxBytes {
		return nil, fmt.Errorf("%s: %w.", name, passage.ErrTooLarge)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, fmt.Errorf("%s: reading it failed (%w). The next search tries again.", name, err)
	}
	return data, nil
}
