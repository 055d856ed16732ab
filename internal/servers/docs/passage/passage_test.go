package passage

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// The DOCX in testdata is policy.md as pandoc converts it, and the PDF is policy.html as Chromium prints it.
func sample(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// split returns a document's passages, one to a line, and then its error.
func split(t *testing.T, r *Reader, name, data string) string {
	t.Helper()
	passages, err := r.Split(t.Context(), name, []byte(data))
	var lines []string
	for _, p := range passages {
		lines = append(lines, fmt.Sprintf("%s [%s] %s", p.Place, p.Heading, strings.ReplaceAll(p.Text, "\n", "/")))
	}
	if err != nil {
		lines = append(lines, "error: "+err.Error())
	}
	return strings.Join(lines, "\n")
}

type splitCase struct{ name, file, data, want string }

func check(t *testing.T, r *Reader, cases []splitCase) {
	for _, c := range cases {
		if got := split(t, r, c.file, c.data); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

// policy is what every format of the sample must give.
func policy(first, second, third, hotels string) string {
	return first + " [Travel policy] These rules apply to all staff who travel for work, and to guests whom the company invites.\n" +
		second + " [Travel policy > Hotels] " + fmt.Sprintf(hotels, "a night. Keep each receipt, and hand it in within thirty days.") + "\n" +
		third + " [Travel policy > 餐饮补贴] 出差期间每人每天的餐饮补贴为一百二十元，无需提供发票。"
}

func encode(e encoding.Encoding, s string) string {
	s, _ = e.NewEncoder().String(s)
	return s
}

func TestText(t *testing.T) {
	md := sample(t, "policy.md")
	want := policy("line 3", "line 7", "line 15", "The limit is **600 yuan** %s//| City | Limit |/| --- | --- |/| Beijing | 650 |")
	const notUTF8 = "error: it is not UTF-8 text; save it as UTF-8"
	check(t, new(Reader), []splitCase{
		{"Markdown", "a.md", md, want},
		{"BOM and CRLF", "A.MD", "\ufeff" + strings.ReplaceAll(md, "\n", "\r\n"), want},
		{"UTF-16", "a.md", encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), md), want},
		{"GBK", "a.md", encode(simplifiedchinese.GBK, md), notUTF8},
		{"binary", "a.txt", "a\n\x00b", "error: it has a NUL byte on line 2, as binary files do; save it as UTF-8 text with none"},
		{"empty", "a.md", "", ""},
		{"plain text has no headings", "a.txt", "\n# one\ntwo", "line 2 [] # one/two"},
		{"underlined", "a.md", "One\n===\na\n\nTwo\n---\nb", "line 3 [One] a\nline 7 [One > Two] b"},
		{"code", "a.md", "# A\n````\n```\n# no\n````\n    # no\n#no", "line 2 [A] ````/```/# no/````/    # no/#no"},
		{"front matter", "a.md", "---\ntitle: 'Guide'\n# no\n---\n## C# ##\nx", "line 3 [Guide] # no\nline 6 [Guide > C#] x"},
		{"bare headings", "a.md", "# A\n## B\n## C\n# D", "line 2 [A > B] B\nline 3 [A > C] C\nline 4 [D] D"},
		{"old format", "a.doc", "x", "error: .doc files cannot be read; save it as PDF or DOCX"},
	})
}

func TestHTML(t *testing.T) {
	page := sample(t, "policy.html")
	want := policy("line 5", "line 8", "line 12", "The limit is 600 yuan %s/City | Limit/Beijing | 650")
	check(t, new(Reader), []splitCase{
		{"UTF-8", "a.html", page, want},
		{"declared GBK", "a.htm", encode(simplifiedchinese.GBK, strings.Replace(page, "utf-8", "gbk", 1)), want},
		{"undeclared GBK", "a.htm", encode(simplifiedchinese.GBK, "<p>餐饮"), "error: it is not UTF-8 text; save it as UTF-8"},
		{"pre", "a.html", "<h2>a<br><i>b</i></h2><pre>x\n  y</pre>1 &lt; 2", "line 1 [a b] x/  y/1 < 2"},
	})
}

func docx(parts map[string]string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, _ := archive.Create("word/" + name + ".xml")
		fmt.Fprintf(part, `<w:%s xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">%s</w:%[1]s>`, name, content)
	}
	_ = archive.Close()
	return file.String()
}

func TestDOCX(t *testing.T) {
	paragraph := func(style, text string) string {
		return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr><w:r><w:t>` + text + `</w:t></w:r></w:p>`
	}
	check(t, new(Reader), []splitCase{
		{"pandoc", "a.docx", sample(t, "policy.docx"), policy("paragraph 2", "paragraph 4", "paragraph 8", "The limit is 600 yuan %s/City | Limit/Beijing | 650")},
		{"styles of Chinese Word, and notes", "a.docx", docx(map[string]string{
			"styles":    `<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style><w:style w:styleId="a3"><w:basedOn w:val="1"/></w:style>`,
			"document":  paragraph("1", "总则") + paragraph("a", "甲") + paragraph("a3", "附则") + paragraph("a", "乙"),
			"footnotes": paragraph("a", "注"),
		}), "paragraph 2 [总则] 甲\nparagraph 4 [附则] 乙\nnote paragraph 1 [] 注"},
		{"tracked changes", "a.docx", docx(map[string]string{
			"document": `<w:p><w:del><w:r><w:delText>500</w:delText></w:r></w:del><w:ins><w:r><w:t>600</w:t></w:r></w:ins></w:p>`,
		}), "paragraph 1 [] 600"},
		{"too deep", "a.docx", docx(map[string]string{"document": strings.Repeat("<w:p>", 1000)}),
			"error: it is damaged (elements nest more than 1,000 deep); save it again as DOCX"},
		{"cut short", "a.docx", sample(t, "policy.docx")[:999], "error: it is damaged, has a password, or is not a Word file; save it again as DOCX with no password"},
	})
}

// pdf returns a one-page file. Font F is Helvetica, and C is a Chinese font that is not embedded.
func pdf(content, catalog, trailer string) string {
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R" + catalog + ">>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>" +
			"/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light" +
			"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>>>>>>>",
		fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(content), content),
		"<</Title(Hotels)/Dest[3 0 R/Fit]>>",
	}
	file, table := "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer<</Size 6/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF", file, table, trailer, len(file))
}

func TestPDF(t *testing.T) {
	r := &Reader{CacheDir: t.TempDir()}
	defer r.Close()
	const lines = "BT /F 12 Tf 50 700 Td (2. Hotels) Tj 0 -20 Td (Keep each re-) Tj 0 -20 Td (ceipt.) Tj ET"
	key := "<" + strings.Repeat("ab", 32) + ">"
	check(t, r, []splitCase{
		{"headings by size", "a.pdf", sample(t, "policy.pdf"), policy("page 1", "page 1", "page 2", "The limit is 600 yuan %s/City Limit/Beijing 650")},
		{"headings by outline", "a.pdf", pdf(lines, "/Outlines<</First 5 0 R/Last 5 0 R>>", ""), "page 1 [2. Hotels] Keep each receipt."},
		{"sizes in the text matrix", "a.pdf", pdf("BT /F 1 Tf 18 0 0 18 50 700 Tm (Big) Tj 0 -2 Td (title) Tj 12 0 0 12 50 600 Tm (and its longer body) Tj ET", "", ""),
			"page 1 [Big title] and its longer body"},
		{"Chinese with no font", "a.pdf", pdf(fmt.Sprintf("BT /C 12 Tf 50 700 Td <%x> Tj ET", encode(simplifiedchinese.GBK, "差旅报销")), "", ""), "page 1 [] 差旅报销"},
		{"scan", "a.pdf", pdf("0 0 9 9 re f", "", ""), "error: it has no text on 1 of 1 page, as in a scan; run OCR on it"},
		{"password", "a.pdf", pdf(lines, "", "/Encrypt<</Filter/Standard/V 1/R 2/P -4/O"+key+"/U"+key+">>"), "error: it has a password; save a copy without one"},
		{"not a PDF", "a.pdf", "<html>", "error: it is damaged or is not a PDF; export it again"},
		{"empty", "a.pdf", "", "error: it is damaged or is not a PDF; export it again"},
	})

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.Split(ctx, "a.pdf", []byte(pdf(strings.Repeat(lines+"\n", 50_000), "", ""))); err == nil {
		t.Error("reading went on after its context ended")
	}
	check(t, r, []splitCase{{"after a stop", "a.pdf", pdf(lines, "", ""), "page 1 [] 2. Hotels/Keep each receipt."}})
}

func TestLongDamagedEngineIsCompiledAgain(t *testing.T) {
	if os.Getenv("PATCHBAY_TEST_LONG") == "" {
		t.Skip("this takes long; .ci/long runs it")
	}
	cache := t.TempDir()
	read := func() {
		r := &Reader{CacheDir: cache}
		defer r.Close()
		check(t, r, []splitCase{{"one line", "a.pdf", pdf("BT /F 12 Tf 50 700 Td (Hotels) Tj ET", "", ""), "page 1 [] Hotels"}})
	}
	read()
	compiled, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
	if len(compiled) == 0 {
		t.Fatal("nothing was cached")
	}
	for _, file := range compiled {
		if err := os.Truncate(file, 100); err != nil {
			t.Fatal(err)
		}
	}
	read()
}

// Passages hold all of a text in order, are never too long, and start on the line that they name.
func TestSplittingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var source strings.Builder
		for range rapid.IntRange(0, 20).Draw(t, "runs") {
			piece := rapid.SampledFrom([]string{"word ", "x", "报销。", "发", "\n", "a line\n", "End.\n\n"}).Draw(t, "piece")
			source.WriteString(strings.Repeat(piece, rapid.IntRange(1, 600).Draw(t, "times")))
		}
		passages, err := new(Reader).Split(t.Context(), "a.txt", []byte(source.String()))
		lines := strings.Split(source.String(), "\n")
		var joined strings.Builder
		for _, p := range passages {
			var line int
			_, _ = fmt.Sscanf(p.Place, "line %d", &line)
			first, _, _ := strings.Cut(p.Text, "\n")
			if len(p.Text) > maxPassageBytes || !utf8.ValidString(p.Text) || !strings.Contains(lines[line-1], first) {
				t.Fatalf("bad passage %+v", p)
			}
			joined.WriteString(p.Text)
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if err != nil || squeeze(joined.String()) != squeeze(source.String()) {
			t.Fatalf("the text changed (%v)", err)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(sample(f, "policy.md"))
	f.Add(sample(f, "policy.html"))
	f.Add(`<w:tr><w:tc><w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:t>a</w:t></w:p></w:tc></w:tr>`)
	f.Fuzz(func(t *testing.T, data string) {
		for name, data := range map[string]string{"a.md": data, "a.html": data, "a.docx": docx(map[string]string{"document": data})} {
			passages, err := new(Reader).Split(t.Context(), name, []byte(data))
			if err != nil && strings.HasPrefix(err.Error(), "reading it crashed") {
				t.Errorf("%s: %v", name, err)
			}
			for _, p := range passages {
				if p.Text == "" || len(p.Text) > maxPassageBytes || !utf8.ValidString(p.Heading+p.Text) {
					t.Errorf("%s: bad passage %+v", name, p)
				}
			}
		}
	})
}
