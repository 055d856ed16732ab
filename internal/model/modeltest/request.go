package modeltest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Request is what a client sent, in a form common to the APIs.
type Request struct {
	Body   []byte
	Model  string
	System string
	Tools  []string

	api     string
	entries []entry
	digest  string // of all that Anthropic binds reasoning to
}

// An entry is a question, a reply or one tool result.
type entry struct {
	role      string // user, assistant or tool
	text      string
	images    int
	calls     []string // ids
	answers   string   // the id of a result's call
	reasoning string
}

// news returns the text and the count of images after the model's last reply.
func (r *Request) news() (text string, images int) {
	var texts []string
	for _, e := range r.entries {
		if texts, images = append(texts, e.text), images+e.images; e.role == "assistant" {
			texts, images = nil, 0
		}
	}
	return strings.Join(texts, "\n"), images
}

func (r *Request) text() string {
	texts := []string{r.System}
	for _, e := range r.entries {
		texts = append(texts, e.text)
	}
	return strings.Join(texts, "\n")
}

// vet applies the rules that the APIs share.
func (s *Server) vet(req *Request) error {
	switch {
	case !slices.Contains([]string{Model, Blind, Gemini, Small}, req.Model):
		return &refusal{http.StatusNotFound, "model_not_found", fmt.Sprintf("The model `%s` does not exist or you do not have access to it.", req.Model)}
	case req.Model == Small && len(req.Body) > SmallContext:
		return tooLong()
	case req.Model == Blind && slices.ContainsFunc(req.entries, func(e entry) bool { return e.images > 0 }):
		return &refusal{http.StatusBadRequest, "invalid_value", "Invalid content type. image_url is only supported by certain models."}
	case len(req.entries) == 0 || req.entries[len(req.entries)-1].role == "assistant":
		return errors.New("the conversation must end with a question or a result")
	case len(slices.Compact(slices.Sorted(slices.Values(req.Tools)))) < len(req.Tools):
		return errors.New("tool names must be unique")
	}
	var open []string
	for _, e := range req.entries {
		if e.role == "tool" {
			at := slices.Index(open, e.answers)
			if at < 0 {
				return fmt.Errorf("no call found for the result with id %q", e.answers)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		open = slices.Clone(e.calls)
		for _, id := range e.calls {
			if want, ok := s.reasoned[req.api+req.Model+id]; ok && want != e.reasoning {
				return fmt.Errorf("the call %s was sent back without its reasoning", id)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("these calls have no result straight after them: %v", open)
	}
	return nil
}
