package term

import "os"

// Drawable reports whether stream is a terminal that obeys escape sequences.
func Drawable(stream any) bool {
	return Is(stream) && os.Getenv("TERM") != "dumb" && enableEscapes(stream.(*os.File))
}
