package gateway

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

type batchArgs struct {
	Calls []struct {
		Tool      string        `json:"tool" jsonschema:"the tool's name"`
		Arguments rawjson.Value `json:"arguments,omitempty" jsonschema:"its arguments, as an object"`
	} `json:"calls" min:"1" max:"32" jsonschema:"up to 32 calls"`
}

func (s *state) batchTool() ownTool {
	return newOwnTool("batch", "Run up to 32 calls of read-only tools at once, and get each result in order. "+
		"Use it when you need several reads that do not depend on each other.", `{"readOnlyHint":true,"openWorldHint":true}`, s.batch)
}

// batch sends each call along the whole path. None can ask a question, so one that needs confirmation is parked.
func (s *state) batch(ctx context.Context, req *call.Request, in batchArgs) (call.Result, error) {
	if req.Via == req.Name {
		return nil, call.Errorf(call.Invalid, "%s cannot run itself. Put all the calls in one list.", req.Name)
	}
	blocks := make([][]rawjson.Value, len(in.Calls))
	var running sync.WaitGroup
	for i, c := range in.Calls {
		running.Go(func() {
			inner := call.Tool(req.Caller, c.Tool, c.Arguments)
			inner.Via, inner.ReadOnly, inner.Meta = req.Name, true, wire.Trace(req.Meta)
			result, err := call.Converse(ctx, s.gateway, inner, nil)
			if err != nil {
				result = call.Failure(err)
			}
			heading := fmt.Sprintf("[%d] %s", i+1, c.Tool)
			if result.Bool("isError") {
				heading += " failed"
			}
			_, others := call.Split(result)
			blocks[i] = append([]rawjson.Value{call.TextBlock(heading + "\n" + call.Text(result))}, others...)
		})
	}
	running.Wait()
	return call.Content(slices.Concat(blocks...)...), nil
}
