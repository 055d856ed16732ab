package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

func (f *server) addResources(s *tool.Server) {
	for _, root := range f.space.Roots() {
		for _, name := range []string{"README.md", "README", "README.rst", "README.txt", "readme.md", "Readme.md"} {
			path := filepath.Join(root, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
				tool.AddResource(s, tool.Resource{URI: uri.String(), Name: filepath.Base(root) + "/" + name, Description: "What " + root + " holds."}, f.resource)
				break
			}
		}
	}
	tool.AddResource(s, tool.Resource{URI: "file:///{+path}", Name: "file", Description: "A text file or image in the allowed folders, by absolute path."}, f.resource)
}

// PathOf returns the path that one of the server's resource URIs stands for.
func PathOf(uri string) (string, error) {
	path, err := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	if err != nil {
		return "", fmt.Errorf("%s is not a file URI: %w. Write %% as %%25.", uri, err)
	}
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" { // file:///C:/…
		path = rest
	}
	return path, nil
}

func (f *server) resource(ctx context.Context, uri string) (tool.Content, error) {
	path, err := PathOf(uri)
	if err != nil {
		return tool.Content{}, err
	}
	src, err := f.open(path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return tool.Content{}, fmt.Errorf("resource %w: %w", tool.ErrNotFound, err)
	} else if err != nil {
		return tool.Content{}, err
	}
	defer src.file.Close()
	if kind := src.imageType(); kind != "" {
		return src.image(kind)
	}
	p, err := src.page(ctx, readArgs{}, maxReadBytes, maxReadBytes)
	if err == nil && p.next != nil {
		err = fmt.Errorf("%s has over %s of text, too much for a resource. Use the read tool, which gives it in pages.", src, text.Size(maxReadBytes))
	}
	return tool.Content{Text: p.text, MIMEType: "text/plain"}, err
}
