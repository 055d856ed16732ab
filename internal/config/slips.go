package config

import (
	"regexp"
	"strings"
)

// A slip is a mistake that people make in a config, and how to undo it.
type slip struct {
	cause string
	fix   func(line string) string
	// sure says that a line which fix changes is nearly always wrong.
	sure bool
}

func slips(isJSON bool) []slip {
	replace := func(pattern, with string) func(string) string {
		return func(line string) string { return regexp.MustCompile(pattern).ReplaceAllString(line, with) }
	}
	within := func(pattern string, fix func(string) string) func(string) string {
		return func(line string) string { return regexp.MustCompile(pattern).ReplaceAllStringFunc(line, fix) }
	}
	all := []slip{
		{"curly quotes are not quotes here. Use straight ones", strings.NewReplacer("“", `"`, "”", `"`, "‘", `"`, "’", `"`).Replace, true},
		{"the line has a non-breaking space or full-width punctuation. Use the plain characters",
			strings.NewReplacer("\u00a0", " ", "\u3000", " ", "\u200b", "", "，", ",", "：", ":", "＝", "=").Replace, true},
		{"true and false are written in lower case", within(`(?i)[=:]\s*(true|false)\b`, strings.ToLower), true},
		{"a backslash inside double quotes starts an escape. Write each one twice", within(`"[^"]*"`, replace(`\\\\?`, `\\`)), true},
	}
	if isJSON {
		all = append(all,
			slip{"JSON takes double quotes, not single ones", replace(`'([^'"]*)'`, `"$1"`), true},
			slip{"a key must be in double quotes", replace(`(^|[{,])(\s*)([A-Za-z_][\w-]*)\s*:`, `$1$2"$3":`), true},
			slip{"a comment starts with //", replace(`(^|\s)#`, `$1//`), false},
			slip{"a key is followed by a colon", replace(`"\s*=\s*`, `": `), false})
	} else {
		all = append(all,
			slip{"a comment starts with #", replace(`(^|\s)//`, `$1#`), false},
			slip{"a key is followed by =, not by a colon", replace(`(^|[{,])(\s*"?[\w-]+"?)\s*:\s*([^/\\])`, `$1$2 = $3`), true},
			slip{"a line does not end in a comma or semicolon", replace(`^(\s*[\w"-]+\s*=.*[^[{\s])\s*[,;]\s*$`, `$1`), true},
			slip{"a name with spaces or signs must be in quotes", replace(`^(\s*\[\w+\.)([^"\]]+)\]`, `$1"$2"]`), false})
	}
	const key = `^(\s*"?[\w.-]+"?\s*[=:]\s*)`
	quoteWords := replace(`\S+`, `"$0"`)
	return append(all,
		slip{"text must be in quotes", unlessLiteral(key + `([^\s"'\[{][^"#]*?)(\s*,?\s*(?:#.*)?)$`), true},
		slip{"text must be in quotes", outsideQuotes(unlessLiteral(`([\[,=:]\s*)([^\s"\[\]{},=]+)(\s*[\]},])`)), false},
		slip{"a comma is missing between two values", outsideQuotes(replace(`^\s+$`, `, `)), false},
		slip{"the closing quote is missing", replace(`^((?:[^"]*"[^"]*")*[^"]*"[^"]*?)([\s\]},]*)$`, `$1"$2`), true},
		slip{"the closing bracket is missing", replace(`^[^\]]*\[[^\]]*[^\],\s]`, `$0]`), false},
		slip{"a number, true or false is written without quotes", replace(key+`"(true|false|[\d.]+)"`, `$1$2`), false},
		slip{"this key takes a list, with each word in its own quotes", within(`[=:]\s*"[^"]*"`, func(value string) string {
			return value[:1] + " [" + strings.Join(strings.Fields(quoteWords(strings.Trim(value[1:], ` "`))), ", ") + "]"
		}), false},
		slip{"text must be in quotes", outsideQuotes(replace(`([\[,]\s*)([\d.]+|true|false)\b`, `$1"$2"`)), false},
	)
}

// unlessLiteral quotes the second of a pattern's three groups, unless it is a number, boolean or null.
func unlessLiteral(pattern string) func(string) string {
	return func(line string) string {
		re, literal := regexp.MustCompile(pattern), regexp.MustCompile(`^(true|false|null|inf|nan|[\d_.]+)$`)
		for range 2 { // neighbours share a comma, so one pass takes every other word
			line = re.ReplaceAllStringFunc(line, func(match string) string {
				parts := re.FindStringSubmatch(match)
				if literal.MatchString(parts[2]) {
					return match
				}
				return parts[1] + `"` + strings.ReplaceAll(parts[2], `\`, `\\`) + `"` + parts[3]
			})
		}
		return line
	}
}

// outsideQuotes applies fix to what follows the line's start or a quoted string.
func outsideQuotes(fix func(string) string) func(string) string {
	return func(line string) string {
		parts := strings.Split(line, `"`)
		for i := 0; i < len(parts); i += 2 {
			if strings.TrimSpace(parts[i]) != "" || i > 0 && i < len(parts)-1 {
				parts[i] = fix(parts[i])
			}
		}
		return strings.Join(parts, `"`)
	}
}
