package finder

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/embed"
)

// step is how many texts are embedded at a time. A search that runs out of time keeps the steps that it finished.
const step = 32

// Vectors embeds each tool's text once, and keeps the vector in a file. It is safe for concurrent use.
type Vectors struct {
	client *embed.Client
	dir    string

	// turn is held while file and known are in use. Unlike a mutex, a wait for it can be given up.
	turn  chan struct{}
	file  string
	known map[[sha256.Size]byte][]float32
}

// NewVectors returns the vectors of client's model, which are cached in dir.
func NewVectors(client *embed.Client, dir string) *Vectors {
	return &Vectors{client: client, dir: dir, turn: make(chan struct{}, 1)}
}

// of returns the vectors of a request, which is not kept, and of texts.
func (v *Vectors) of(ctx context.Context, request string, texts []string) ([]float32, [][]float32, error) {
	query, err := v.client.Embed(ctx, []string{request})
	if err != nil {
		return nil, nil, err
	}
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return nil, nil, fmt.Errorf("the tools are still being embedded: %w", ctx.Err())
	}
	v.load(len(query[0]))
	if err := v.add(ctx, slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return v.known[key(text)] != nil })); err != nil {
		return nil, nil, err
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = v.known[key(text)]
	}
	return query[0], vectors, nil
}

func key(text string) [sha256.Size]byte { return sha256.Sum256([]byte(text)) }

// load reads the model's file. The size of a vector is in its name, since a local endpoint may put another model under one ID.
func (v *Vectors) load(size int) {
	file := filepath.Join(v.dir, fmt.Sprintf("%.12x-%d", key(v.client.ID()), size))
	if file == v.file {
		return
	}
	v.file = file
	v.known = map[[sha256.Size]byte][]float32{}
	if data, err := os.ReadFile(file); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&v.known) != nil {
		clear(v.known)
	}
}

func (v *Vectors) add(ctx context.Context, texts []string) error {
	before := len(v.known)
	defer func() {
		if len(v.known) == before {
			return
		}
		if err := v.save(); err != nil {
			slog.Warn(fmt.Sprintf("the tools will be embedded again at the next start, because their vectors were not saved: %v", err))
		}
	}()
	for batch := range slices.Chunk(texts, step) {
		vectors, err := v.client.Embed(ctx, batch)
		if err != nil {
			return err
		}
		for i, text := range batch {
			v.known[key(text)] = vectors[i]
		}
	}
	return nil
}

func (v *Vectors) save() error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(v.known); err != nil {
		return err
	}
	return atomicfile.Write(v.file, data.Bytes(), 0o600)
}
