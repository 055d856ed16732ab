// Expenses is an MCP server for expense claims. A model drafts a claim, and only
// the user can submit it. Claims are kept in memory.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/patchbay/patchbay/tool"
)

const policy = "Meals: up to 60.00 a claim. Travel and lodging: any amount, with a receipt."

func newServer() *tool.Server {
	s := tool.NewServer("expenses", "Drafts and submits the user's expense claims.")
	book := new(ledger)
	tool.Add(s, tool.Spec{
		Name:        "draft_claim",
		Description: "Write down a cost that the user wants repaid. Nothing is sent until submit_claim.",
	}, book.draft)
	tool.Add(s, tool.Spec{
		Name:        "list_claims",
		Description: "Show the user's expense claims with their ids, and whether each was submitted.",
		ReadOnly:    true,
	}, book.list)
	tool.Add(s, tool.Spec{
		Name:        "submit_claim",
		Description: "Send a drafted claim for payment. The user is asked to confirm it first.",
		Idempotent:  true,
	}, book.submit)
	tool.AddResource(s, tool.Resource{URI: "expenses://policy", Name: "policy", Description: "What may be claimed."},
		func(context.Context, string) (tool.Content, error) { return tool.Text(policy), nil })
	tool.AddPrompt(s, tool.Prompt{Name: "claim_trip", Description: "Claim the costs of a trip."},
		func(_ context.Context, in tripArgs) (string, error) {
			return "Ask me what I spent on my trip to " + in.City + ", and draft a claim for each cost.", nil
		})
	return s
}

type tripArgs struct {
	City string `json:"city" jsonschema:"where the trip went"`
}

func main() {
	addr := flag.String("http", "", "serve HTTP on this `address` in place of stdio")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newServer().Run(ctx, *addr)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
