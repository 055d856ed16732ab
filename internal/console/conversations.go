package console

import (
	"errors"
	"net/http"

	"github.com/patchbay/patchbay/internal/conversation"
)

const listedConversations = 200

// archive gives an admin the owner's conversations, since only the owner's commands hold any.
func (c *Console) archive(v *visit) conversation.Archive {
	return conversation.Archive{Store: c.gateway.Store(), Who: v.onlyUser()}
}

func (c *Console) listConversations(v *visit) ([]conversation.Summary, error) {
	return c.archive(v).List(v.Context(), listedConversations)
}

func (c *Console) showConversation(v *visit) ([]conversation.Entry, error) {
	found, err := c.archive(v).Load(v.Context(), v.PathValue("id"))
	if errors.Is(err, conversation.ErrNotFound) {
		return nil, refuse(http.StatusNotFound, "There is no such conversation. It may be older than the record keeps.")
	} else if err != nil {
		return nil, err
	}
	for i := range found.Entries {
		found.Entries[i].Message.Native = nil // it is for the provider alone
	}
	return found.Entries, nil
}
