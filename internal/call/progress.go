package call

import (
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Progress puts the params of a progress notification into words, as in "2 of 5 copying".
func Progress(params rawjson.Object) string {
	done := string(params.Get("progress"))
	if params.Has("total") {
		done += " of " + string(params.Get("total"))
	}
	return strings.TrimSpace(done + " " + params.Text("message"))
}
