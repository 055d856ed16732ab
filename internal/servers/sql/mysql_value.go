package sql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func mysqlParam(param jsontext.Value) any {
	switch param.Kind() {
	case 'n':
		return nil
	case 't', 'f':
		return param.Kind() == 't'
	case '0':
		if n, err := strconv.ParseInt(string(param), 10, 64); err == nil {
			return n
		}
	}
	return rawjson.Plain(param) // any other number too, since a float would lose a DECIMAL's digits
}

func isBinary(typeName string) bool {
	return strings.HasSuffix(typeName, "BLOB") || strings.HasSuffix(typeName, "BINARY") ||
		typeName == "BIT" || typeName == "GEOMETRY" || typeName == "VECTOR"
}

// A mysqlCell scans a value as its text.
type mysqlCell struct {
	text   *[]byte
	binary bool
	buffer []byte
}

func (c *mysqlCell) Scan(value any) error {
	text := c.buffer[:0]
	switch v := value.(type) {
	case nil:
		*c.text = nil
		return nil
	case int64:
		text = strconv.AppendInt(text, v, 10)
	case float32:
		text = appendFloat(text, float64(v), 32)
	case float64:
		text = appendFloat(text, v, 64)
	case []byte:
		if c.binary {
			text = appendHex(append(text, "0x"...), v)
		} else {
			text = append(text, v[:min(len(v), maxBytes+1)]...)
		}
	default:
		text = fmt.Append(text, v)
	}
	*c.text, c.buffer = text, text
	return nil
}
