package cli

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"os"
	"path/filepath"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// binaryOf returns the bytes of an image, a sound or a resource, and their media type.
func binaryOf(block rawjson.Object) (data []byte, mediaType string, ok bool) {
	if block.Has("resource") {
		block = block.Object("resource")
	}
	data, err := base64.StdEncoding.DecodeString(cmp.Or(block.Text("data"), block.Text("blob")))
	return data, block.Text("mimeType"), err == nil && (block.Has("data") || block.Has("blob"))
}

// showBlocks accounts for the content that is not text. If folder is not "", binary blocks become new files in it.
func (a *app) showBlocks(blocks []rawjson.Value, folder, stem string) error {
	for _, raw := range blocks {
		block := rawjson.AsObject(raw)
		data, mediaType, binary := binaryOf(block)
		switch {
		case block.Text("type") == "resource_link":
			if err := a.print(block.Text("uri")); err != nil {
				return err
			}
		case !binary:
			a.note("The result also has content of type %q. --json shows it.", block.Text("type"))
		case folder == "":
			a.note("The result also has %s of %s. `call --save FOLDER` keeps it.", text.Size(int64(len(data))), mediaType)
		default:
			file, err := saveNew(folder, stem, mediaType, data)
			if err != nil {
				return fmt.Errorf("the call ran, but its %s was not saved: %w.", mediaType, err)
			}
			a.note("Saved %s", file)
		}
	}
	return nil
}

func saveNew(folder, stem, mediaType string, data []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	extension := ""
	if known, _ := mime.ExtensionsByType(mediaType); len(known) > 0 {
		extension = known[len(known)-1]
	}
	file, err := os.CreateTemp(folder, filepath.Base(stem)+"-*"+extension)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), cmp.Or(err, file.Close())
}
