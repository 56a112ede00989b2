package nacos

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// A client puts what it gets at login in URLs and in its logs. So that is not the token, but a ticket: the token, sealed with
// a time. Any reader can open it, and only for this protocol.

const (
	ticketPurpose = "nacos ticket"
	// ticketTTL is when a client logs in again. The ticket lasts for ticketGrace more, in case it cannot.
	ticketTTL   = time.Hour
	ticketGrace = 4 * time.Hour
)

// Only with 403 does a client log in again, and keep from starting on its own old copy.
var errNotLoggedIn = model.Refuse(events.CodeForbidden, "bad_token.nacos",
	"the login is missing, wrong or over; give the client any username, and a token of Sluice's as its password")

func (a *Adapter) ticketFor(token string) (string, error) {
	if a.api.Principals.ByToken(token) == nil {
		return "", errNotLoggedIn
	}
	sealed, err := a.reader.Store.Keys().Seal(ticketPurpose, fmt.Appendf(nil, "%d %s", time.Now().Add(ticketTTL+ticketGrace).Unix(), token))
	return base64.RawURLEncoding.EncodeToString(sealed), err
}

// tokenOf returns the token in a ticket, or "".
func (a *Adapter) tokenOf(ticket string) string {
	sealed, err := base64.RawURLEncoding.DecodeString(ticket)
	if err != nil || !secret.IsSealed(sealed) {
		return ""
	}
	opened, _ := a.reader.Store.Keys().Open(ticketPurpose, sealed) // what does not open has no time
	until, token, _ := strings.Cut(string(opened), " ")
	if seconds, _ := strconv.ParseInt(until, 10, 64); seconds < time.Now().Unix() {
		return ""
	}
	return token
}

// callerOf returns an instance as its token's principal is now. With no name, it stands for all that have no rollout.
func (a *Adapter) callerOf(token, instance string) (reader.Caller, error) {
	c := reader.Caller{
		Principal: a.api.Principals.ByToken(token), Instance: instance, Identified: instance != "",
		Client: model.ClientNacos, Stopping: a.api.Stopping,
	}
	if c.Principal == nil {
		return c, errNotLoggedIn
	}
	return c, nil
}
