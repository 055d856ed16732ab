package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
)

const maxSpecSize = 100 << 20

// load reads a description. Its errors continue a sentence that names it.
func (s *service) load(ctx context.Context, spec string) (*document, error) {
	var (
		data     []byte
		location *url.URL
		err      error
	)
	if s.spec != nil {
		data, location, err = s.download(ctx)
	} else {
		data, err = readFile(spec)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	root, err := parse(data)
	if errors.Is(err, errLargeYAML) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("is not valid JSON or YAML: %w. Correct it, or check that spec names the description and not a page about it", err)
	}
	switch version := rawjson.Plain(root.Get("openapi")); {
	case root.Has("swagger"):
		return nil, errors.New("is Swagger 2.0. Convert it to OpenAPI 3, for example with `npx swagger2openapi`")
	case !strings.HasPrefix(version, "3.0") && !strings.HasPrefix(version, "3.1"):
		return nil, fmt.Errorf("is not OpenAPI 3.0 or 3.1: its openapi field is %s. Check that spec names the description and not a page about it", cmp.Or(version, "missing"))
	}
	return &document{root: root, location: location, members: map[string]map[string]rawjson.Value{}}, nil
}

func readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		return nil, fmt.Errorf("%w. Check the path", err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file. Name the description itself")
	case info.Size() > maxSpecSize:
		return nil, tooLarge(maxSpecSize)
	}
	return os.ReadFile(name)
}

// download also returns where redirects led, which relative servers start from.
func (s *service) download(ctx context.Context) ([]byte, *url.URL, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.spec.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Referer", s.spec.Scheme+"://"+s.spec.Host) // after a redirect Go would send the whole address, with any key in it
	client := new(http.Client)
	if weburl.SameOrigin(s.base, s.spec) && len(s.headers) > 0 {
		client, req.Header = s.client, s.headers.Clone()
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, fmt.Errorf("%w. Check the address and the network", weburl.Cause(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the server answered %s. Check the address; http_headers are sent for it only when it is on the host of base_url", resp.Status)
	}
	data, err := readAtMost(resp.Body, maxSpecSize)
	return data, resp.Request.URL, err
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int64) error { return fmt.Errorf("it is larger than %s", text.Size(limit)) }

func parse(data []byte) (rawjson.Object, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if rawjson.Value(data).Kind() == '{' {
		// Most of a description's bytes are indentation, which later passes need not walk.
		compact := rawjson.Value(data)
		if compact.Compact(rawjson.Lenient) == nil {
			return rawjson.Parse(compact)
		}
	}
	// What is not JSON may still be YAML, whose parser also says on which line a fault is.
	if data, err = yamlToJSON(data); err != nil {
		return nil, err
	}
	return rawjson.AsObject(data), nil
}
