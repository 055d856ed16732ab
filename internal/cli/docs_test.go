package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/config"
)

// manual returns the text of each page, by its file.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../../*.md")
	docs, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, file := range slices.Concat(top, docs) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		pages[file] = string(data)
	}
	if len(pages) < 10 {
		t.Fatalf("the manual has %d pages", len(pages))
	}
	return pages
}

func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^```(?:"+language+")\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

// checkCommands fails for each patchbay command in script that the command line would not accept.
func checkCommands(t *testing.T, source, script string) {
	word := regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	for _, m := range regexp.MustCompile(`(?m)(?:^[ $]*|\| |[$<]\(|^[A-Z_]+=\S+ )patchbay (.*?)\)?$`).FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", ""), -1) {
		words := word.FindAllString(m[1], -1)
		if end := slices.IndexFunc(words, func(w string) bool { return strings.ContainsAny(w[:1], "#|<>&") || w == "2>" }); end >= 0 {
			words = words[:end]
		}
		root := new(app).root()
		root.InitDefaultVersionFlag()
		cmd, rest, err := root.Find(words)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(rest)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: patchbay %s: %v", source, m[1], err)
		}
	}
}

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	for queue := []*cobra.Command{new(app).root()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if cmd := queue[0]; !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		checkCommands(t, queue[0].CommandPath(), queue[0].Example)
	}
}

func TestTheManualsCommandsAreAccepted(t *testing.T) {
	for file, page := range manual(t) {
		checkCommands(t, file, strings.Join(blocks(page, "sh|console"), ""))
	}
}

func TestTheManualsConfigsLoad(t *testing.T) {
	for file, page := range manual(t) {
		for _, sample := range blocks(page, "toml") {
			if cfg, err := config.Parse("config.toml", []byte(sample)); err != nil {
				t.Errorf("%s: %v", file, err)
			} else if len(cfg.Warnings) > 0 {
				t.Errorf("%s: %q", file, cfg.Warnings)
			}
		}
	}
}

func TestTheManualsLinksLead(t *testing.T) {
	pages := manual(t)
	for file, page := range pages {
		for _, m := range regexp.MustCompile(`\]\(([^):# ]*[./][^):# ]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(file), m[1])
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(regexp.QuoteMeta(m[2]), "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || m[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s: %s leads nowhere", file, m[0])
			}
		}
	}
}

func TestBothReadmesHaveTheSameCommandsAndLinks(t *testing.T) {
	pages, facts := manual(t), regexp.MustCompile("(?m)^(?:go|patchbay) [^#\n]*|`[^`\n]+`|\\]\\([^R][^)]*\\)")
	factsOf := func(name string) []string {
		untranslated := regexp.MustCompile(`"[^"\n]*"`).ReplaceAllString(pages[filepath.Join("..", "..", name)], "")
		return facts.FindAllString(untranslated, -1)
	}
	english, chinese := factsOf("README.md"), factsOf("README.zh-CN.md")
	if len(english) == 0 || !slices.Equal(english, chinese) {
		t.Errorf("README.md has\n%q\nand README.zh-CN.md has\n%q", english, chinese)
	}
}
