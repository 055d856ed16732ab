package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// findBrowser returns the path of executable or, if that is empty, of the first
// browser of the Chromium family that is installed.
func findBrowser(executable string) (string, error) {
	names, install := usualBrowsers()
	if executable != "" {
		path, err := exec.LookPath(executable)
		if err != nil {
			return "", fmt.Errorf("the browser in `executable` cannot be run (%w). Correct the path, or install Chrome or Chromium (%s) and remove the key", err, install)
		}
		return path, nil
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no Chrome, Chromium or Edge was found. Install one (%s), or set `executable` to its path in the browser server's config", install)
}

// usualBrowsers returns where this OS keeps browsers, and a command that installs one.
func usualBrowsers() (names []string, install string) {
	names = []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge"}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			path := filepath.Join("/Applications", app+".app", "Contents", "MacOS", app)
			names = append(names, path, filepath.Join(os.Getenv("HOME"), path))
		}
		return names, "brew install --cask google-chrome"
	case "windows":
		for _, app := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				names = append(names, filepath.Join(os.Getenv(folder), app))
			}
		}
		return names, "winget install Google.Chrome"
	}
	return names, "sudo apt install chromium"
}
