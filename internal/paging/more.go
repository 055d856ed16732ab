package paging

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/text"
)

// A match is shown with at most this much of its line on either side.
const contextBytes = 200

// MoreArgs are the arguments of [MoreTool].
type MoreArgs struct {
	Ref    string `json:"ref" jsonschema:"the reference at the end of a paged result"`
	Offset int    `json:"offset,omitempty" min:"0" max:"1000000000" jsonschema:"character to start from, as given with the last page"`
	Find   string `json:"find,omitempty" jsonschema:"return only the lines that hold this text, in any case, with their offsets"`
}

// More returns a page of a stored result, or the lines of it that hold some text.
func (p *Pager) More(ctx context.Context, req *call.Request, in MoreArgs) (call.Result, error) {
	result, err := p.load(ctx, in.Ref, req.Caller.User, in.Offset, in.Find != "")
	if err != nil {
		return nil, err
	}
	l := limit{result.pageChars, req.Caller.PageBytes}
	if in.Find != "" {
		return call.Content(call.TextBlock(find(result.text, in, l))), nil
	}
	page := l.cut(result.text)
	return call.Content(call.TextBlock(page), footer(in.Ref, in.Offset, page, result.total)), nil
}

// fold lowers case without moving any character, so that positions hold in the original.
func fold(s string) string {
	folded := []byte(s)
	for i, r := range s {
		switch {
		case 'A' <= r && r <= 'Z':
			folded[i] += 'a' - 'A'
		case r >= utf8.RuneSelf:
			if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
				utf8.EncodeRune(folded[i:], lower)
			}
		}
	}
	return string(folded)
}

func find(s string, in MoreArgs, l limit) string {
	folded, wanted := fold(s), fold(in.Find)
	room := l.chars
	if l.bytes > 0 {
		room = min(room, l.bytes-footerBytes)
	}
	var out strings.Builder
	for done, offset := 0, in.Offset; ; {
		i := strings.Index(folded[done:], wanted)
		if i < 0 {
			break
		}
		before, after := s[done:done+i], s[done+i+len(wanted):]
		start := done + max(len(text.HeadBytes(before, max(0, i-contextBytes))), strings.LastIndexByte(before, '\n')+1)
		rest, _, _ := strings.Cut(text.HeadBytes(after, contextBytes), "\n")
		end := len(s) - len(after) + len(rest)
		offset += utf8.RuneCountInString(s[done:start])
		line := fmt.Sprintf("%d: %s\n", offset, s[start:end])
		if out.Len() > 0 && out.Len()+len(line) > room {
			return fmt.Sprintf("%s[There are more matches. Find again with \"offset\":%d.]", &out, offset)
		}
		out.WriteString(line)
		done, offset = end, offset+utf8.RuneCountInString(s[start:end])
	}
	if out.Len() == 0 {
		return fmt.Sprintf("%q does not occur from character %d on.", in.Find, in.Offset)
	}
	return out.String() + "[Each number is the offset at which to read that place.]"
}
