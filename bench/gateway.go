package main

import (
	"fmt"
	"slices"
)

func (b *bench) contests() []contest {
	return slices.Concat(b.startContests(), b.gatewayContests(), b.builtinContests())
}

func (b *bench) upstream(name string) string {
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = %q\nargs = [\"upstream\"]\n", name, b.peer("mcpload"))
}

func (b *bench) startContests() []contest {
	builtins := fmt.Sprintf("[mcp_servers]\nsystem.builtin = 'system'\nfiles = { builtin = 'files', roots = [%q] }\n", b.peer("data"))
	ten := ""
	for i := range 10 {
		ten += b.upstream(fmt.Sprint("s", i))
	}
	return []contest{{
		"Start with the two built-ins", "server-filesystem",
		b.stdio(b.gateway(builtins), load{}), b.stdio(program(b.peer("run", "filesystem"), b.peer("data")), load{}), []goal{{startUp, 20}},
	}, {
		"Start with ten cached servers", "with none",
		b.stdio(b.gateway(ten), load{}), b.stdio(b.gateway("[mcp_servers]"), load{}), []goal{{startUp, 1 / 1.5}},
	}}
}

func (b *bench) gatewayContests() []contest {
	config := b.upstream("up") + "prefix = ''\n"
	// The upstream's tools say that they only read. Once they are pinned without that hint, they count as writes.
	unhinted := fmt.Sprintf("[mcp_servers.up]\ncommand = 'sh'\nargs = ['-c', '\"$0\" upstream | sed -u s/readOnlyHint/noHint/g', %q]", b.peer("mcpload"))
	reads, writes, unpaged := b.gateway(config), b.gateway(unhinted, config), b.gateway("page_chars = 0\n"+config)
	proxy, direct := program(b.peer("run", "mcp-proxy")), program(b.peer("mcpload"), "upstream")
	relay := program("sh", "-c", `cat | "$0" upstream | cat`, b.peer("mcpload")) // the least that any relay can cost
	one := load{tool: "echo", args: `{"text":"hi"}`, expect: `"hi"`}
	many, stateless := one, one
	many.clients, stateless.clients, stateless.flags = 32, 32, []string{"-modern"}
	blob := func(bytes int) load {
		return load{tool: "blob", args: fmt.Sprintf(`{"bytes":%d}`, bytes), expect: "text", slow: bytes > 1e6}
	}
	beside := func(name string, ours target, l load, goals ...goal) contest {
		return contest{name, "mcp-proxy", b.http(ours, l), b.http(proxy, l), goals}
	}
	return []contest{
		beside("HTTP, small reads, 32 at once", reads, many, goal{throughput, 8}, goal{cpu, 12}),
		beside("HTTP, the same in 2026-07-28", reads, stateless, goal{throughput, 0}, goal{cpu, 0}),
		beside("HTTP, small writes, 32 at once", writes, many, goal{throughput, 0}, goal{cpu, 0}),
		beside("HTTP, one small read", reads, one, goal{latency, 0}),
		beside("HTTP, 60 KB result", unpaged, blob(60_000), goal{latency, 3}),
		beside("HTTP, 1 MiB result", unpaged, blob(1<<20), goal{latency, 5}),
		{"Stdio, one small read", "direct", b.stdio(reads, one), b.stdio(direct, one), []goal{{latency, 1. / 4}}},
		{"Stdio, one small read", "through two `cat`s", b.stdio(reads, one), b.stdio(relay, one), []goal{{latency, 0}}},
		{"Stdio, one small write", "direct", b.stdio(writes, one), b.stdio(direct, one), []goal{{latency, 0}}},
		{"Stdio, 10 MiB result", "direct", b.stdio(unpaged, blob(10<<20)), b.stdio(direct, blob(10<<20)), []goal{{latency, 0}}},
	}
}
