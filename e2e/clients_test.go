package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/testpeer"
)

func TestGoClient(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	url, _ := s.serveHTTP("--no-auth")
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", sessions, stateless} {
		for _, transport := range []mcp.Transport{&mcp.CommandTransport{Command: s.command("serve")}, &mcp.StreamableClientTransport{Endpoint: url}} {
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
			check(t, err)
			matches(t, session.InitializeResult().ProtocolVersion, revision)
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "f_echo", Arguments: map[string]any{"n": 7}})
			check(t, err)
			matches(t, result.Content[0].(*mcp.TextContent).Text, `^{"n":7}$`)
			check(t, session.Close())
		}
	}
}

const typeScriptClient = `
const [first, stdio, http, url] = process.argv.slice(1);
const { Client } = require(first);
(async () => {
  for (const transport of [
    new (require(stdio).StdioClientTransport)({ command: "patchbay", args: ["serve"], env: process.env }),
    new (require(http).StreamableHTTPClientTransport)(new URL(url)),
  ]) {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
    await client.connect(transport);
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: tools.find((t) => t.name.endsWith("echo")).name, arguments: { n: 7 } });
    console.log(result.content[0].text);
    await client.close();
  }
})();`

const pythonClient = `
import asyncio, os, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

async def main():
    for transport in stdio_client(StdioServerParameters(command="patchbay", args=["serve"], env=dict(os.environ))), streamable_http_client(sys.argv[1]):
        async with transport as streams, ClientSession(*streams[:2]) as session:
            await session.initialize()
            print((await session.call_tool("f_echo", {"n": 7})).content[0].text)

asyncio.run(main())`

func TestOtherClients(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	node, modules, python := testpeer.Program(t, "node"), testpeer.Env(t, "PATCHBAY_TEST_NODE_MODULES"), testpeer.Env(t, "PATCHBAY_TEST_PYTHON")
	s.run("tools")
	url, _ := s.serveHTTP("--no-auth")
	const v1, v2, twice = "@modelcontextprotocol/sdk/client/", "@modelcontextprotocol/client", `^({"n": ?7}\n){2}$`
	for name, c := range map[string]struct {
		command []string
		want    string
	}{
		"TypeScript 1": {[]string{node, "-e", typeScriptClient, v1 + "index.js", v1 + "stdio.js", v1 + "streamableHttp.js", url}, twice},
		"TypeScript 2": {[]string{node, "-e", typeScriptClient, v2, v2 + "/stdio", v2, url}, twice},
		"Python":       {[]string{python, "-c", pythonClient, url}, twice},
		"Inspector":    {[]string{"mcp-inspector", "--cli", url, "--method", "tools/call", "--tool-name", "f_echo", "--tool-arg", "n=7"}, `\\"n\\":7`},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command(c.command[0], c.command[1:]...)
			cmd.Env, cmd.Stderr = append(s.env(), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "NODE_PATH="+modules), t.Output()
			out, err := cmd.Output()
			check(t, err)
			matches(t, string(out), c.want)
		})
	}
}

// Codex offers tools to each of these models in another way: as functions, behind a search, and to JavaScript.
func TestCodexCompletesATurn(t *testing.T) {
	t.Parallel()
	testpeer.Program(t, "codex")
	run, _ := filepath.Abs("../../shared/codex-turn/run")
	if _, err := os.Stat(run); err != nil {
		testpeer.Absent(t, err.Error())
	}
	host, err := os.Hostname()
	check(t, err)
	for _, model := range []string{"mock-model", "gpt-5.5", "gpt-6.3-astra"} {
		t.Run(model, func(t *testing.T) {
			cmd := exec.Command(run, "system_get_info", "{}", host, "--", testpeer.Program(t, "patchbay"), "serve", "--host", "codex")
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "TURN_MODEL="+model)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
