// Patchbay connects AI models to tools over the Model Context Protocol.
package main

import (
	"os"

	"github.com/patchbay/patchbay/internal/cli"
)

func main() { os.Exit(cli.Main()) }
