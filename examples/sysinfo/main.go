// Sysinfo is a whole MCP server: one tool that describes the computer.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"

	"github.com/patchbay/patchbay/tool"
)

func main() {
	s := tool.NewServer("sysinfo", "Describes this computer.")
	spec := tool.Spec{Name: "get_system_info", Description: "Report this computer's operating system, architecture and number of CPUs.", ReadOnly: true}
	tool.Add(s, spec, func(context.Context, struct{}) (string, error) {
		return fmt.Sprintf("%s on %s, %d CPUs", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()), nil
	})
	if err := s.Run(context.Background(), ""); err != nil {
		log.Fatal(err)
	}
}
