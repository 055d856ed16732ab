package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// fixtureTools is spelt as no encoder would, so that any re-encoding shows.
const fixtureTools = `[
{"name":"echo","description":"Returns its arguments.","inputSchema":{"type":"object","properties":{"text":{"type":"string"},"n":{"type":"integer"},"on":{"type":"boolean"},"tags":{"type":"array","items":{"type":"string"}}},"additionalProperties":false},"annotations":{"readOnlyHint":true},"zz-unknown":{"z":1,"a":9007199254740993}},
{"name":"raw","description":"Returns the given result.","inputSchema":{"type":"object","properties":{"result":{"type":"string"}}},"annotations":{"readOnlyHint":true}},
{"name":"lines","description":"Returns n numbered lines.","inputSchema":{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]},"annotations":{"readOnlyHint":true}},
{"name":"sleep","description":"Reports progress, and sleeps n milliseconds.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"pid","description":"Returns its process id.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"env","description":"Prints and returns its environment.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"count","description":"Counts its calls.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"ask","description":"Asks the client by the method in text.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"tell","description":"Sends the notification in text.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"spawn","description":"Starts a grandchild, and returns its process id.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"crash","description":"Exits.","inputSchema":{"type":"object"}},
{"name":"write","description":"Returns its arguments.","inputSchema":{"type":"object"}},
{"name":"destroy","description":"Returns its arguments.","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}
]`

// A fixtureServer knows only the revisions with sessions. It shares no code with Patchbay.
type fixtureServer struct {
	revision, discover, journal, tools string
	pageSize                           int

	out     sync.Mutex
	counted atomic.Int64
	asked   atomic.Int64
	waiting sync.Map // id of a question, or of a sleep → chan string
}

type fixtureMessage struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		Name, URI, Cursor string
		RequestID         json.RawMessage
		Arguments         json.RawMessage
		Meta              struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
}

func fixture() {
	s := new(fixtureServer)
	flags := flag.NewFlagSet("fixture", flag.ExitOnError)
	flags.StringVar(&s.revision, "revision", "2025-11-25", "the revision that it answers initialize with")
	flags.StringVar(&s.discover, "discover", "refuse", "what it does on server/discover: refuse, ignore or exit")
	flags.StringVar(&s.journal, "journal", os.Getenv("JOURNAL"), "a file to which it appends each message that it gets")
	flags.StringVar(&s.tools, "tools", "", "a file with the tools to list; any unknown one echoes")
	flags.IntVar(&s.pageSize, "page", 1000, "tools in one page of the list; with 0 it has no cursor")
	banner := flags.String("banner", "", "a line to print on stdout")
	delay := flags.Duration("delay", 0, "how long it takes to start")
	die := flags.String("die", "", "last words, with which it exits at once")
	stubborn := flags.Bool("stubborn", false, "outlive stdin and SIGTERM")
	_ = flags.Parse(os.Args[1:])
	if *die != "" {
		fmt.Fprintln(os.Stderr, *die)
		syscall.Exit(7)
	}
	if *banner != "" {
		fmt.Println(*banner)
	}
	if *stubborn {
		signal.Ignore(syscall.SIGTERM)
	}
	time.Sleep(*delay)
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			break
		}
		s.receive(line)
	}
	if *stubborn {
		time.Sleep(time.Minute)
	}
	syscall.Exit(0)
}

func (s *fixtureServer) send(format string, args ...any) {
	s.out.Lock()
	defer s.out.Unlock()
	fmt.Printf(`{"jsonrpc":"2.0",`+format+"}\n", args...)
}

func (s *fixtureServer) receive(line []byte) {
	if s.journal != "" {
		file, _ := os.OpenFile(s.journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		_, _ = file.Write(line)
		_ = file.Close()
	}
	var m fixtureMessage
	_ = json.Unmarshal(line, &m)
	switch {
	case m.Method == "" || m.Method == "notifications/cancelled":
		if c, ok := s.waiting.LoadAndDelete(string(m.ID) + string(m.Params.RequestID)); ok {
			c.(chan string) <- string(m.Result) + string(m.Error)
		}
	case m.Method == "server/discover" && s.discover == "exit":
		syscall.Exit(1)
	case m.ID == nil, m.Method == "server/discover" && s.discover == "ignore":
	default:
		cancelled := make(chan string, 1)
		s.waiting.Store(string(m.ID), cancelled)
		go func() {
			defer s.waiting.Delete(string(m.ID))
			if result := s.answer(&m, cancelled); result != "" {
				s.send(`"id":%s,"result":%s`, m.ID, result)
			} else {
				s.send(`"id":%s,"error":{"code":-32601,"message":"no such method"}`, m.ID)
			}
		}()
	}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (s *fixtureServer) answer(m *fixtureMessage, cancelled chan string) string {
	switch m.Method {
	case "initialize":
		return `{"protocolVersion":"` + s.revision + `","serverInfo":{"name":"fixture","version":"1"},"instructions":"The fixture echoes.",` +
			`"capabilities":{"tools":{"listChanged":true},"resources":{"subscribe":true},"prompts":{}}}`
	case "tools/list":
		return s.listTools(m.Params.Cursor)
	case "resources/list":
		return `{"resources":[{"uri":"fixture://note","name":"note"}]}`
	case "resources/templates/list":
		return `{"resourceTemplates":[{"uriTemplate":"fixture://items/{id}","name":"item"}]}`
	case "resources/read":
		return `{"contents":[{"uri":` + quote(m.Params.URI) + `,"text":` + quote("text of "+m.Params.URI) + `}]}`
	case "resources/subscribe", "resources/unsubscribe":
		return `{}`
	case "prompts/list":
		return `{"prompts":[{"name":"greet","description":"Greets.","arguments":[{"name":"who","required":true}]}]}`
	case "prompts/get":
		return `{"messages":[{"role":"user","content":{"type":"text","text":` + quote("greet "+string(m.Params.Arguments)) + `}}]}`
	case "tools/call":
		if m.Params.Name == "raw" {
			var args struct{ Result string }
			_ = json.Unmarshal(m.Params.Arguments, &args)
			return args.Result
		}
		return `{"content":[{"type":"text","text":` + quote(s.call(m, cancelled)) + `}]}`
	}
	return ""
}

func (s *fixtureServer) listTools(cursor string) string {
	data := []byte(fixtureTools)
	if s.tools != "" {
		data, _ = os.ReadFile(s.tools)
	}
	var tools []json.RawMessage
	_ = json.Unmarshal(data, &tools)
	if s.pageSize == 0 {
		whole, _ := json.Marshal(tools)
		return `{"tools":` + string(whole) + `}`
	}
	start, _ := strconv.Atoi(cursor)
	var page []string
	for _, t := range tools[start:min(start+s.pageSize, len(tools))] {
		page = append(page, string(t))
	}
	// The last page repeats its own cursor, as some servers do.
	if start+s.pageSize < len(tools) {
		cursor = strconv.Itoa(start + s.pageSize)
	}
	return `{"tools":[` + strings.Join(page, ",") + `],"nextCursor":"` + cursor + `"}`
}

func (s *fixtureServer) call(m *fixtureMessage, cancelled chan string) string {
	var args struct {
		Text string
		N    int
	}
	_ = json.Unmarshal(m.Params.Arguments, &args)
	switch m.Params.Name {
	case "lines":
		var text strings.Builder
		for i := range args.N {
			fmt.Fprintf(&text, "line %d 汉\n", i+1)
		}
		return text.String()
	case "sleep":
		if token := m.Params.Meta.ProgressToken; token != nil {
			s.send(`"method":"notifications/progress","params":{"progressToken":%s,"progress":1}`, token)
		}
		select {
		case <-time.After(time.Duration(args.N) * time.Millisecond):
		case <-cancelled:
		}
	case "pid":
		return strconv.Itoa(os.Getpid())
	case "env":
		fmt.Fprintln(os.Stderr, strings.Join(os.Environ(), "\n"))
		return strings.Join(os.Environ(), "\n")
	case "count":
		return strconv.FormatInt(s.counted.Add(1), 10)
	case "ask":
		id, answer := fmt.Sprintf(`"q%d"`, s.asked.Add(1)), make(chan string, 1)
		s.waiting.Store(id, answer)
		s.send(`"id":%s,"method":%q,"params":{"message":"Your name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}},"messages":[],"maxTokens":9}`, id, args.Text)
		return <-answer
	case "tell":
		s.send(`"method":%q,"params":{"uri":"fixture://note","level":"error","data":"told"}`, args.Text)
	case "spawn":
		child := exec.Command(os.Args[0], "-stubborn")
		if err := child.Start(); err != nil {
			return err.Error()
		}
		return strconv.Itoa(child.Process.Pid)
	case "crash":
		fmt.Fprintln(os.Stderr, "fatal: out of cheese")
		syscall.Exit(3)
	}
	return string(m.Params.Arguments)
}
