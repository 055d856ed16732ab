package e2e

import "testing"

func TestSearch(t *testing.T) { runScenarios(t, "search", nil) }
