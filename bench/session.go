package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A session is a running server. Unlike with mcpload, each of its calls can differ from the last.
type session struct {
	server *exec.Cmd
	stderr bytes.Buffer
	stdin  io.WriteCloser
	stdout *bufio.Reader
	url    string // "" for stdio
	id     string // of the HTTP session
}

// connect starts server, and speaks to it at port or, if that is "", on stdio.
func connect(server *exec.Cmd, port string) (*session, error) {
	s := &session{server: server}
	stdin, inErr := server.StdinPipe()
	stdout, outErr := server.StdoutPipe()
	s.stdin, s.stdout, server.Stderr = stdin, bufio.NewReaderSize(stdout, 1<<20), &s.stderr
	if err := cmp.Or(inErr, outErr, server.Start()); err != nil {
		return nil, err
	}
	if port != "" {
		s.url = "http://127.0.0.1:" + port + "/mcp"
	}
	_, err := s.send(initialize)
	for start := time.Now(); err != nil && port != "" && time.Since(start) < 10*time.Second; { // It may not listen yet.
		time.Sleep(2 * time.Millisecond)
		_, err = s.send(initialize)
	}
	if err == nil {
		_, err = s.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n")
	}
	if err != nil {
		s.close()
		return nil, fmt.Errorf("%s: %w\n%s", server, err, &s.stderr)
	}
	return s, nil
}

var initialize = request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)

func request(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}\n"
}

func (c toolCall) request() string {
	return request("tools/call", `{"name":"`+c.tool+`","arguments":`+c.args+`}`)
}

func (s *session) close() {
	_, _ = s.stdin.Close(), s.server.Process.Signal(os.Interrupt)
	_ = s.server.Wait()
}

// A reply is a server's answer, and how long its last byte took to arrive.
type reply struct {
	Method string
	Result *struct {
		IsError bool
		Content []struct{ Text, MimeType string }
		Tools   []struct{ Name string }
	}
	took time.Duration
}

// call times c, and checks its result.
func (s *session) call(c toolCall) (time.Duration, error) {
	r, err := s.send(c.request())
	if err != nil {
		return 0, err
	}
	var text strings.Builder
	for _, block := range r.Result.Content {
		text.WriteString(block.Text + block.MimeType + "\n")
	}
	return r.took, holds(text.String(), c.want)
}

func (s *session) send(message string) (r reply, err error) {
	start := time.Now()
	answers, err := s.post(message)
	for err == nil {
		var line []byte
		line, err = answers.ReadBytes('\n')
		r = reply{took: time.Since(start)}
		if json.Unmarshal(bytes.TrimPrefix(line, []byte("data:")), &r) != nil || r.Method != "" {
			continue // the rest of an event, or a notification
		}
		if r.Result == nil || r.Result.IsError {
			return r, fmt.Errorf("the server answered %.600s", line)
		}
		return r, nil
	}
	return r, err
}

// post sends a message, and returns where its answer is to be read.
func (s *session) post(message string) (*bufio.Reader, error) {
	if s.url == "" {
		_, err := io.WriteString(s.stdin, message)
		return s.stdout, err
	}
	req, err := http.NewRequest(http.MethodPost, s.url, strings.NewReader(message))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if s.id != "" {
		req.Header.Set("Mcp-Session-Id", s.id)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	s.id = cmp.Or(s.id, resp.Header.Get("Mcp-Session-Id"))
	body := bytes.NewBuffer(make([]byte, 0, max(resp.ContentLength, 0)+bytes.MinRead))
	_, err = body.ReadFrom(resp.Body)
	return bufio.NewReader(body), err
}
