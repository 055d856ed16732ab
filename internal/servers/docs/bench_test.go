package docs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// corpus writes n documents of about 4 KB, a third of them Chinese. Words follow
// Zipf's law, so that common ones match most passages, as in real text.
func corpus(b *testing.B, n int) (l *library, bytes int64) {
	l = newLibrary(b)
	random := rand.New(rand.NewPCG(1, 2))
	words, characters := rand.NewZipf(random, 1.1, 8, 50_000), rand.NewZipf(random, 1.1, 8, 3500)
	for i := range n {
		phrase := func(length int) (s string) {
			for range length {
				if i%3 == 0 {
					s += han(characters.Uint64(), characters.Uint64())
				} else {
					s += word(words.Uint64()) + " "
				}
			}
			return s
		}
		var doc strings.Builder
		for range 5 {
			fmt.Fprintf(&doc, "## %s\n\n%s\n\n", phrase(3), strings.Join([]string{phrase(40), phrase(40), phrase(40)}, ".\n"))
		}
		l.write(fmt.Sprintf("%d/%d.md", i/100, i), doc.String())
		bytes += int64(doc.Len())
	}
	time.Sleep(clockStep)
	return l, bytes
}

func han(ranks ...uint64) string {
	var s strings.Builder
	for _, rank := range ranks {
		s.WriteRune(rune(0x4e00 + rank))
	}
	return s.String()
}

func word(rank uint64) string {
	return string([]byte{'k', byte('a' + rank%26), 'o', byte('a' + rank/26%26), byte('a' + rank/676%26), byte('a' + rank/17576)})
}

// BenchmarkDocs times whole calls, so each includes the check of every file.
func BenchmarkDocs(b *testing.B) {
	english := strings.Join([]string{word(0), word(30), word(300), word(3000)}, " ")
	chinese := han(0, 5, 20, 60, 150, 400, 900, 2)
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("%d documents", n), func(b *testing.B) {
			l, bytes := corpus(b, n)
			indexed := func(l *library) {
				for strings.HasPrefix(l.client.Call("search", `{"query":"none"}`).Text, "Note: indexing") {
					b.Log("still indexing")
				}
			}
			run := func(name string, l *library, step func()) {
				b.Run(name, func(b *testing.B) {
					indexed(l)
					for b.Loop() {
						step()
					}
				})
			}
			b.Run("index", func(b *testing.B) {
				b.SetBytes(bytes)
				for b.Loop() {
					l.must(os.RemoveAll(l.opts.CacheDir))
					indexed(l)
				}
			})
			run("rare word", l, func() { l.search(word(3000), "[1]") })
			run("English", l, func() { l.search(english, "[5]") })
			run("Chinese", l, func() { l.search(chinese, "[5]") })
			edits := uint64(0)
			run("after an edit", l, func() {
				edits++
				l.write("new.md", "zebra "+word(edits))
				l.search("zebra", word(edits))
			})
			m := new(model)
			m.padding.Store(766)
			hybrid := l.withModel(m)
			run("with vectors of 768", hybrid, func() { hybrid.search(english, "[5]") })
		})
	}
}
