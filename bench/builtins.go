package main

import (
	"fmt"
	"go/build"
	"path/filepath"
	"time"
)

func (b *bench) builtinContests() []contest {
	data, source := b.peer("data"), filepath.Join(build.Default.GOROOT, "src")
	files := fmt.Sprintf("files = { builtin = 'files', write = true, roots = [%q, %q] }\n", data, source)
	sql := fmt.Sprintf("sql = { builtin = 'sql', write = true, dsn = %q }\n", b.peer("data", "bench.db"))
	ours := b.gateway("page_chars = 0\n[mcp_servers]\n" + files + sql)
	filesystem, dbhub := program(b.peer("run", "filesystem"), data, source), program(b.peer("run", "dbhub"))
	path := func(elements ...string) string { return fmt.Sprintf(`{"path":%q}`, filepath.Join(elements...)) }
	inSource := func(pattern string) string { return fmt.Sprintf(`{"path":%q,"pattern":%q}`, source, pattern) }
	read := load{tool: "files_read", args: path(data, "4k.txt"), expect: "sample text"}
	list := load{tool: "files_list", args: path(data, "many"), expect: "file0999.txt"}
	find := load{tool: "files_find", args: inSource("*reader*"), expect: "zip/reader_test.go", slow: true}
	theirFind := find.of("search_files")
	theirFind.args = inSource("**/*reader*")
	search := load{tool: "files_search", args: inSource("ErrShortWrite"), expect: "io/io.go", slow: true}
	key := load{tool: "sql_query", args: `{"sql":"SELECT * FROM t WHERE id = 54321"}`, expect: "name54321"}
	rows := load{tool: "sql_query", args: `{"sql":"SELECT * FROM t WHERE id BETWEEN 5001 AND 5100"}`, expect: "name5100"}
	stack := b.gateway("[mcp_servers]\n" + files + sql + "github = { builtin = 'github', write = true }\nbrowser = { builtin = 'browser', write = true }")
	return []contest{
		{"Read 4 KB", "server-filesystem", b.stdio(ours, read), b.stdio(filesystem, read.of("read_text_file")), []goal{{latency, 4}}},
		{"List 1,000 entries", "server-filesystem", b.stdio(ours, list), b.stdio(filesystem, list.of("list_directory")), []goal{{latency, 2}}},
		{"Find names in Go's source", "server-filesystem", b.stdio(ours, find), b.stdio(filesystem, theirFind), []goal{{latency, 15}}},
		{"Search Go's source", "ripgrep", b.stdio(ours, search), command("rg", "-nF", "ErrShortWrite", source), []goal{{latency, 1. / 2}}},
		{"SQL lookup by key", "DBHub", b.stdio(ours, key), b.stdio(dbhub, key.of("execute_sql")), []goal{{latency, 3}}},
		{"SQL, 100 rows", "DBHub", b.stdio(ours, rows), b.stdio(dbhub, rows.of("execute_sql")), []goal{{latency, 2}}},
		{
			"Files, SQL, GitHub and browser", "four npm servers", b.stdio(stack, load{}),
			b.together(filesystem, dbhub, program(b.peer("run", "github")), program(b.peer("run", "playwright"))),
			[]goal{{memory, 10}, {startUp, 30}, {definitions, 3}},
		},
	}
}

// together is several servers side by side: their sizes add up, and the slowest decides the start.
func (b *bench) together(servers ...target) runner {
	return func() (sum sample, err error) {
		for _, server := range servers {
			s, err := b.stdio(server, load{})()
			if err != nil {
				return sum, err
			}
			sum.StartRSS, sum.ToolBytes, sum.StartMillis = sum.StartRSS+s.StartRSS, sum.ToolBytes+s.ToolBytes, max(sum.StartMillis, s.StartMillis)
		}
		return sum, nil
	}
}

const commandRuns = 5

// command times a program from its start to its exit. It takes the median, so that a first, cold run does not count.
func command(words ...string) runner {
	return func() (sample, error) {
		var times []time.Duration
		for range commandRuns {
			start := time.Now()
			if _, err := output(words, nil); err != nil {
				return sample{}, err
			}
			times = append(times, time.Since(start))
		}
		return sample{P50: float64(median(times).Microseconds())}, nil
	}
}
