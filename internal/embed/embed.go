// Package embed turns text into vectors through an OpenAI-compatible endpoint.
package embed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
)

const (
	batchSize      = 32   // the most that text-embeddings-inference takes by default
	maxChars       = 2000 // of one text; more would overrun small models
	maxReplyBytes  = 32 << 20
	requestTimeout = time.Minute
)

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	model, url, key string
}

// New returns a client of the endpoint.
func New(endpoint *config.Embeddings) *Client {
	base := strings.TrimRight(endpoint.BaseURL, "/")
	return &Client{model: endpoint.Name, url: strings.TrimSuffix(base, "/embeddings") + "/embeddings", key: endpoint.APIKey}
}

// ID names the model and its endpoint. Vectors compare only under one ID, so it
// belongs in the key of any that are kept.
func (c *Client) ID() string { return c.model + " " + c.url }

// Embed returns a vector of length 1 for the start of each text, in order.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, batchSize) {
		reply, err := c.post(ctx, batch)
		if err == nil {
			vectors, err = appendVectors(vectors, reply, len(batch))
		}
		if err != nil {
			return nil, fmt.Errorf("embeddings model %q failed: %w. Check name, base_url and api_key under embeddings", c.model, err)
		}
	}
	return vectors, nil
}

func (c *Client) post(ctx context.Context, texts []string) ([]byte, error) {
	input := make([]string, len(texts))
	for i, t := range texts {
		input[i] = cmp.Or(text.Head(t, maxChars), " ") // an empty input fails its whole batch
	}
	body := rawjson.Object{}.WithText("model", c.model).With("input", rawjson.Of(input)).WithText("encoding_format", "float")
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body.Value()))
	if err != nil {
		return nil, errors.New("its base_url is not a URL")
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := (&http.Client{CheckRedirect: weburl.StopUnsafeRedirect}).Do(req)
	if err != nil {
		return nil, weburl.Cause(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err != nil || resp.StatusCode == http.StatusOK {
		return reply, err
	}
	cause := cmp.Or(rawjson.AsObject(reply).Object("error").Text("message"), string(reply))
	if c.key != "" {
		cause = strings.ReplaceAll(cause, c.key, "***")
	}
	return nil, fmt.Errorf("it answered %s (%s)", resp.Status, text.Clip(text.OneLine(cause), 200))
}

func appendVectors(vectors [][]float32, reply []byte, want int) ([][]float32, error) {
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var list struct {
		Data []item `json:"data"`
	}
	if err := rawjson.Decode(reply, &list); err != nil {
		return nil, fmt.Errorf("its answer is not a list of vectors (%w)", err)
	}
	if len(list.Data) != want {
		return nil, fmt.Errorf("it gave %s for %s", text.Count(len(list.Data), "vector"), text.Count(want, "text"))
	}
	slices.SortStableFunc(list.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	for _, item := range list.Data {
		if len(item.Embedding) == 0 { // once kept, it would spoil every later search
			return nil, errors.New("it gave an empty vector")
		}
		vectors = append(vectors, normalize(item.Embedding))
	}
	return vectors, nil
}

func normalize(vector []float32) []float32 {
	var sum float64
	for _, x := range vector {
		sum += float64(x) * float64(x)
	}
	if length := float32(math.Sqrt(sum)); length > 0 {
		for i := range vector {
			vector[i] /= length
		}
	}
	return vector
}
