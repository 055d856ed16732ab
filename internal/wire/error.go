package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// The error codes of JSON-RPC and MCP.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeResourceNotFound   = -32002 // before 2026-07-28, which uses CodeInvalidParams
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022

	// CodeBusy is Patchbay's own: a limit on sessions or calls in flight was reached.
	CodeBusy = -32010
)

// An Error is the error of a JSON-RPC response.
type Error struct {
	Code    int           `json:"code"`
	Message string        `json:"message"`
	Data    rawjson.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error with the given code.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Code returns the code of the [*Error] in err's chain, or 0.
func Code(err error) int {
	if rpcErr, ok := errors.AsType[*Error](err); ok {
		return rpcErr.Code
	}
	return 0
}

// parseError also takes the bare string that some peers send.
func parseError(value rawjson.Value) *Error {
	fields := rawjson.AsObject(value)
	code, _ := strconv.Atoi(string(fields.Get("code")))
	return &Error{
		Code:    cmp.Or(code, CodeInternal),
		Message: cmp.Or(fields.Text("message"), rawjson.Plain(value)),
		Data:    fields.Get("data"),
	}
}
