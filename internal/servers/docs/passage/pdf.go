package passage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	pageTimeLimit  = 30 * time.Second
	pdfMemoryPages = 512 << 20 / 65536
)

// ErrEngine is wrapped by an error that is no fault of the document.
var ErrEngine = errors.New("the PDF engine did not start")

// startEngines loads PDFium, Chrome's PDF engine. It runs as WebAssembly with no
// files and bounded memory, so a malformed document can harm nothing.
func (r *Reader) startEngines() {
	if r.load(); r.err != nil && r.compiled != nil { // what was compiled earlier may be damaged
		_, _ = r.compiled.Close(context.Background()), os.RemoveAll(r.CacheDir)
		r.load()
	}
}

func (r *Reader) load() {
	cache, err := wazero.NewCompilationCacheWithDir(r.CacheDir)
	if r.err = err; err != nil {
		return
	}
	r.compiled = cache
	r.engines, r.err = webassembly.Init(webassembly.Config{
		MaxTotal: runtime.GOMAXPROCS(0),
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCompilationCache(cache).WithCloseOnContextDone(true).
			WithMemoryLimitPages(pdfMemoryPages).WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
}

func readPDF(ctx context.Context, r *Reader, data []byte, s *splitter) error {
	if r.start.Do(r.startEngines); r.err != nil {
		return fmt.Errorf("%w: %w", ErrEngine, r.err)
	}
	engine, err := r.engines.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrEngine, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stuck := time.AfterFunc(pageTimeLimit, cancel)
	defer stuck.Stop()
	killed := make(chan error, 1)
	spare := context.AfterFunc(ctx, func() { killed <- engine.Kill() })
	f := pdfFile{engine: engine, turned: func() { stuck.Reset(pageTimeLimit) }}
	err = f.read(data)
	f.pass(s)
	if !spare() {
		<-killed
		return fmt.Errorf("a page takes more than %v to read, and the rest was not read; export it again", pageTimeLimit)
	}
	_ = engine.Close()
	return err
}

// A pdfFile is the text of a PDF, as far as it has been read.
type pdfFile struct {
	engine  pdfium.Pdfium
	turned  func() // called after each page
	outline bookmarks
	lines   []pdfLine
}

type pdfLine struct {
	page int // from 1
	text string
	size int // of its type in half points: the smaller of its two ends, or 0 if there is an outline
}

func (f *pdfFile) read(data []byte) error {
	damaged := errors.New("it is damaged or is not a PDF; export it again")
	doc, err := f.engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) {
		return errors.New("it has a password; save a copy without one")
	} else if err != nil {
		return damaged
	}
	count, err := f.engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return damaged
	}
	f.outline = bookmarks{}
	if outline, err := f.engine.GetBookmarks(&requests.GetBookmarks{Document: doc.Document}); err == nil {
		f.outline.add(outline.Bookmarks, 1)
	}
	size, blank := 0, 0
	for i := range count.PageCount {
		n, err := f.readPage(requests.PageByIndex{Document: doc.Document, Index: i})
		if err != nil {
			return fmt.Errorf("page %d is damaged, and the rest was not read; export it again", i+1)
		}
		if size += n; size > MaxBytes {
			return ErrTooLarge
		}
		if n == 0 {
			blank++
		}
		f.turned()
	}
	// A few blank pages are usual in a document of text.
	if blank*3 > count.PageCount {
		return fmt.Errorf("it has no text on %d of %s, as in a scan; run OCR on it", blank, text.Count(count.PageCount, "page"))
	}
	return nil
}

// readPage adds a page's lines, and returns how many bytes of text it has.
func (f *pdfFile) readPage(at requests.PageByIndex) (int, error) {
	loaded, err := f.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: requests.Page{ByIndex: &at}})
	if err != nil {
		return 0, err
	}
	page := loaded.TextPage
	defer f.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page}) //nolint:errcheck // The engine is discarded with the document.
	chars, err := f.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page})
	if err != nil || chars.Count <= 0 {
		return 0, err
	}
	content, err := f.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: page, Count: chars.Count})
	if err != nil {
		return 0, err
	}
	offset := 0
	for raw := range strings.Lines(content.Text) {
		trimmed := strings.TrimRight(raw, " \r\n")
		line := pdfLine{page: at.Index + 1, text: strings.Map(plainRune, trimmed)}
		end := offset + len(utf16.Encode([]rune(trimmed)))
		if len(f.outline) == 0 && trimmed != "" {
			line.size = min(f.typeSize(page, offset), f.typeSize(page, end-1))
		}
		f.lines, offset = append(f.lines, line), end+len(raw)-len(trimmed)
	}
	return len(strings.TrimSpace(content.Text)), nil
}

// plainRune drops PDFium's marks for a hyphen that only breaks a word.
func plainRune(r rune) rune {
	if r == '\ufffe' || r == '\x02' || r == 0 {
		return -1
	}
	return r
}

// typeSize returns the size in half points of the character at a UTF-16 offset, or 0.
func (f *pdfFile) typeSize(page references.FPDF_TEXTPAGE, offset int) int {
	char, err := f.engine.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: page, NTextIndex: offset})
	if err != nil {
		return 0
	}
	font, err := f.engine.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: page, Index: char.CharIndex})
	if err != nil {
		return 0
	}
	scale, err := f.engine.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: page, Index: char.CharIndex})
	if err != nil {
		return 0
	}
	return int(math.Round(2 * font.FontSize * math.Hypot(float64(scale.Matrix.C), float64(scale.Matrix.D))))
}
