package main

// A toolCall is a call, and text that its result must hold. See [run.fill] for the {placeholders}.
type toolCall struct{ tool, args, want string }

// A toolTrial is one row of the table of tools.
type toolTrial struct {
	toolCall
	input
	around
	config string // if not config.toml
	// onPage says that the call needs an open page, which `call` cannot have.
	onPage bool
	peer   string
	theirs toolCall
}

const (
	filesPeer   = "server-filesystem"
	sqlPeer     = "DBHub"
	browserPeer = "Playwright MCP"

	picture = "image/png"
)

var (
	openPage      = toolCall{"browser_open", `{"url":"{site}/page"}`, "The start"}
	openTheirPage = toolCall{"browser_navigate", `{"url":"{site}/page"}`, "Title: Form"}
)

// toolTrials has no peer for GitHub, because server-github can reach no API but GitHub's own.
func toolTrials() []toolTrial {
	const (
		app, sized = `{"owner":"acme","repo":"app",`, `{"owner":"acme","repo":"sized"`
		grouped    = `{"sql":"SELECT city, avg(score), sum(count(*)) OVER () || ' in all' FROM t GROUP BY city"}`
		update     = `{"sql":"UPDATE t SET score = {id} WHERE id <= {size}"}`
		write      = `{"path":"{dir}/out.txt","content":"{text}end{id}"}`
		read       = `{"path":"{dir}/lines.txt"}`
	)
	page, entries, body := input{100, "paragraphs"}, input{300, "files"}, input{20, "lines"}
	return []toolTrial{
		{toolCall: toolCall{"system_get_info", `{}`, "Linux"}},

		{toolCall: toolCall{"files_read", read, "The start"}, input: input{1000, "lines"},
			peer: filesPeer, theirs: toolCall{"read_text_file", read, "The start"}},
		{toolCall: toolCall{"files_list", `{"path":"tree"}`, "note177.md"}, input: entries,
			peer: filesPeer, theirs: toolCall{"list_directory", `{"path":"{dir}/tree"}`, "note177.md"}},
		{toolCall: toolCall{"files_find", `{"path":"tree","pattern":"*77.md"}`, "note277.md"}, input: entries,
			peer: filesPeer, theirs: toolCall{"search_files", `{"path":"{dir}/tree","pattern":"*77.md"}`, "note277.md"}},
		{toolCall: toolCall{"files_search", `{"path":"tree","pattern":"note \\d+77 of","regex":true}`, "note277.md:1:"}, input: entries},
		{toolCall: toolCall{"files_write", write, "out.txt"}, input: input{100, "lines"}, around: around{after: "grep -q end{id} out.txt"},
			peer: filesPeer, theirs: toolCall{"write_file", write, "out.txt"}},
		{toolCall: toolCall{"files_edit", `{"path":"out.txt","old":"The end","new":"Edited"}`, "+Edited"}, input: input{1000, "lines"},
			around: around{"cp lines.txt out.txt", "grep -q Edited out.txt"},
			peer:   filesPeer, theirs: toolCall{"edit_file", `{"path":"{dir}/out.txt","edits":[{"oldText":"The end","newText":"Edited"}]}`, "+Edited"}},
		{toolCall: toolCall{"files_move", `{"from":"out.txt","to":"moved.txt"}`, "moved.txt"}, around: around{"cp lines.txt out.txt", "rm moved.txt"},
			peer: filesPeer, theirs: toolCall{"move_file", `{"source":"{dir}/out.txt","destination":"{dir}/moved.txt"}`, "moved.txt"}},
		{toolCall: toolCall{"files_delete", `{"path":"out.txt"}`, "out.txt"}, around: around{"cp lines.txt out.txt", "test ! -e out.txt"}},

		{toolCall: toolCall{"sql_schema", `{}`, "table{size}"}, input: input{10, "tables"},
			peer: sqlPeer, theirs: toolCall{"search_objects", `{"object_type":"table","detail_level":"full","limit":1000}`, "table{size}"}},
		{toolCall: toolCall{"sql_query", grouped, "{size} in all"}, input: input{10_000, "rows grouped"},
			peer: sqlPeer, theirs: toolCall{"execute_sql", grouped, "{size} in all"}},
		{toolCall: toolCall{"sql_execute", update, "{size} rows"}, input: input{100, "rows changed"},
			peer: sqlPeer, theirs: toolCall{"execute_sql", update, `"count": {size}`}},

		{toolCall: toolCall{"docs_search", `{"query":"note on travel expenses"}`, "[1] note177.md"}, input: input{300, "documents"}},
		{toolCall: toolCall{"api_lines", `{}`, "The start"}, input: input{1000, "lines"}},

		{toolCall: toolCall{"github_list_repos", `{}`, "acme/secret"}},
		{toolCall: toolCall{"github_list_issues", sized + `}`, "{size} open issues"}, input: input{30, "issues"}},
		{toolCall: toolCall{"github_get_issue", sized + `,"number":1}`, "Comment {size}"}, input: input{30, "comments"}},
		{toolCall: toolCall{"github_list_pulls", sized + `}`, "{size} open pull requests"}, input: input{30, "pull requests"}},
		{toolCall: toolCall{"github_get_pull", sized + `,"number":{pull}}`, "src/30.go"}, input: input{30, "files"}},
		{toolCall: toolCall{"github_read_file", sized + `,"path":"README.md"}`, "a line of the manual"}, input: input{300, "lines"}},
		{toolCall: toolCall{"github_list_commits", sized + `}`, "Add src/1.go"}, input: input{30, "commits"}},
		{toolCall: toolCall{"github_search", `{"query":"repo:acme/sized fault"}`, "Fault 2"}, input: input{30, "matches"}},
		{toolCall: toolCall{"github_create_issue", app + `"title":"Fault","body":"{text}"}`, "acme/app/issues/"}, input: body},
		{toolCall: toolCall{"github_update_issue", app + `"number":2,"body":"{text}"}`, "acme/app/issues/2"}, input: body},
		{toolCall: toolCall{"github_add_comment", app + `"number":2,"body":"{text}"}`, "#issuecomment-"}, input: body},
		{toolCall: toolCall{"github_create_pull", app + `"title":"Fix","head":"fix{id}","body":"{text}"}`, "acme/app/pull/"}, input: body},

		{toolCall: openPage, input: page, peer: browserPeer, theirs: openTheirPage},
		{toolCall: toolCall{"browser_screenshot", `{"url":"{site}/page"}`, picture}, input: page},
		{toolCall: toolCall{"browser_read", `{}`, "The start"}, input: page, onPage: true},
		{toolCall: toolCall{"browser_outline", `{}`, `button "Go"`}, input: page, onPage: true,
			peer: browserPeer, theirs: toolCall{"browser_snapshot", `{}`, `button "Go"`}},
		{toolCall: toolCall{"browser_click", `{"ref":1}`, "clicks: {n}."}, input: page, onPage: true,
			peer: browserPeer, theirs: toolCall{"browser_click", `{"target":"button"}`, ".click()"}},
		{toolCall: toolCall{"browser_type", `{"ref":2,"text":"word{id}"}`, `= "word{id}"`}, input: page, onPage: true,
			peer: browserPeer, theirs: toolCall{"browser_type", `{"target":"input","text":"word{id}"}`, ".fill('word{id}')"}},
		{toolCall: toolCall{"browser_select", `{"ref":3,"option":"{n}"}`, `= "{n}"`}, input: page, onPage: true,
			peer: browserPeer, theirs: toolCall{"browser_select_option", `{"target":"select","values":["{n}"]}`, ".selectOption('{n}')"}},
		{toolCall: toolCall{"browser_press", `{"key":"Escape"}`, "keys: {n}."}, input: page, onPage: true,
			peer: browserPeer, theirs: toolCall{"browser_press_key", `{"key":"Escape"}`, ".press('Escape')"}},

		{toolCall: toolCall{"patchbay_more", `{"ref":"{it}","find":"The end"}`, "The end"}, input: input{1000, "lines"},
			around: around{before: `patchbay serve <long.jsonl | sed -n 's/.*"ref\\":\\"\(\w*\).*/\1/p'`}},
		{toolCall: toolCall{"patchbay_batch", `{"calls":[{reads}]}`, "This is note {size} of"}, input: input{3, "reads"}},
		{toolCall: toolCall{"patchbay_search", `{"query":"return the process id"}`, "many_pid"}, input: input{100, "tools"}, config: "many.toml"},
		{toolCall: toolCall{"patchbay_read", `{"tool":"many_echo","arguments":{"text":"word{id}"}}`, "word{id}"}, input: input{100, "tools"}, config: "many.toml"},
		{toolCall: toolCall{"patchbay_call", `{"tool":"many_echo","arguments":{"text":"word{id}"}}`, "word{id}"}, input: input{100, "tools"}, config: "many.toml"},
	}
}
