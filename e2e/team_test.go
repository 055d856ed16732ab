package e2e

import "testing"

func TestTeam(t *testing.T) { runScenarios(t, "team", nil) }
