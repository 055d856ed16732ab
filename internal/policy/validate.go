package policy

import (
	"bytes"
	"context"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/tool"
)

// Validate checks a tool's arguments against its schema, and repairs plain
// slips. From here on, the arguments are what the server will get.
func Validate(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		if req.Subject() != call.Tools {
			if req.Args != nil && !req.Args.IsValid() {
				return nil, call.Errorf(call.Invalid, "the arguments of %s repeat a name or are not UTF-8. Give each once.", req.Name)
			}
			return next.Handle(ctx, req)
		}
		schema := req.Target.Schema()
		if req.Retype != nil {
			req.Args = req.Retype(schema)
		}
		args, err := schema.Check(req.Args)
		if err != nil {
			return nil, call.Errorf(call.Invalid, "%w", schema.Refusal(req.Name, err))
		}
		req.Args = args
		if req.Target.Class != tool.Read && bytes.Contains(args, []byte(secret.Mask)) {
			req.Trail.Decision = "denied: it would save a masked secret"
			return nil, call.Errorf(call.Denied, "%s was not run: its arguments hold %q, which stands for a secret that was hidden from you, "+
				"and would be saved in place of the real value. Change only the parts that do not hold it.", req.Name, secret.Mask)
		}
		return next.Handle(ctx, req)
	})
}
