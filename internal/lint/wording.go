package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/search"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	fillerWords  = "tool function method call use used given specified provided"
	genericWords = " add call command create data delete do edit exec execute fetch find get handle info list lookup" +
		" process query read request run search send set status tool update write "
	dangerousWords = " delete deploy destroy drop erase exec execute kill overwrite pay purge reboot remove reset revoke rm" +
		" shell shutdown terminate transfer truncate uninstall wipe "
	readingWords = " check count describe find get list preview read search show "
)

func among(words, word string) bool { return strings.Contains(words, " "+strings.ToLower(word)+" ") }

func description(t *subject) {
	const fix = "Say what it does, when to use it, and what it returns."
	if strings.TrimSpace(t.description) == "" {
		t.report(Advice, "no-description", "It has no description, so a model can only guess from its name.", fix)
		return
	}
	known := search.Terms(t.name + " " + fillerWords)
	if !slices.ContainsFunc(search.Terms(t.description), func(term string) bool { return !slices.Contains(known, term) }) {
		t.report(Advice, "restates-name", "Its description only restates its name.", fix)
	}
}

func parameters(t *subject) {
	var bare []string
	for _, m := range rawjson.AsObject(t.input()).Object("properties") {
		if !described(m.Value) {
			bare = append(bare, m.Name)
		}
	}
	if bare != nil {
		t.report(Advice, "undescribed-parameter", fmt.Sprintf("No description is given for %s.", text.Clip(text.List(bare, "or"), 200)),
			"Give each argument one, with its format, unit and default.")
	}
}

func described(property rawjson.Value) bool {
	says := func(v rawjson.Value) bool {
		o := rawjson.AsObject(v)
		return strings.TrimSpace(o.Text("description")) != "" || o.Has("$ref")
	}
	return says(property) || slices.ContainsFunc(rawjson.AsArray(rawjson.AsObject(property).Get("anyOf")), says)
}

func genericName(t *subject) {
	if among(genericWords, t.name) {
		t.report(Advice, "generic-name", "Its name is a bare word that many servers use.",
			"Add what it acts on, as in search_invoices.")
	}
}

func hints(t *subject) {
	words := slices.Collect(search.Words(t.name))
	// The first verb decides: list_deploy_keys deploys nothing.
	i := slices.IndexFunc(words, func(word string) bool { return among(dangerousWords, word) || among(readingWords, word) })
	if i < 0 || among(readingWords, words[i]) {
		return
	}
	switch given := t.def.Object("annotations"); {
	case !given.Has("readOnlyHint") && !given.Has("destructiveHint"):
		t.report(Advice, "no-hints", fmt.Sprintf("%q sounds dangerous, but no hint tells a host whether to ask its user.", words[i]),
			"Set destructiveHint and readOnlyHint in its annotations.")
	case given.Bool("readOnlyHint") && among(" delete destroy drop erase kill purge remove wipe ", words[i]):
		t.report(Advice, "no-hints", fmt.Sprintf("%q sounds dangerous, but readOnlyHint lets it run unasked.", words[i]),
			"Set destructiveHint in place of readOnlyHint, or rename the tool.")
	}
}
