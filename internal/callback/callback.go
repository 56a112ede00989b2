// Package callback decides which URLs Sluice may call. Requests are checked when
// they are accepted, and again before every delivery.
package callback

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sluice/sluice/internal/model"
)

// Config is the callbacks section of the settings. The zero value allows none.
type Config struct {
	AllowedPrefixes []string `yaml:"allowedPrefixes" env:"CALLBACK_ALLOWED_PREFIXES"`
	// ProposalURL is told of every proposal.
	ProposalURL string `yaml:"proposalUrl" env:"CALLBACK_PROPOSAL_URL"`
	// Secret signs the callbacks: "whsec_" and then base64.
	Secret string `yaml:"secret" env:"CALLBACK_SECRET"`
}

// Validate checks the settings themselves.
func (c Config) Validate() error {
	for i, prefix := range c.AllowedPrefixes {
		if u, ok := parse(prefix); !ok || u.RawQuery != "" {
			return fmt.Errorf("callbacks.allowedPrefixes[%d] must be an http or https URL with no user or query, "+
				"such as https://ci.example.com/hooks/", i)
		}
	}
	if _, ok := parse(c.ProposalURL); !ok && c.ProposalURL != "" {
		return errors.New("callbacks.proposalUrl must be an http or https URL with no user, such as https://chat.example.com/hooks/sluice")
	}
	if _, err := webhooks.NewWebhook(c.Secret); c.inUse() && (err != nil || len(c.Secret) < 32) {
		return errors.New(`callbacks are signed, so set SLUICE_CALLBACK_SECRET, for example to "whsec_$(openssl rand -base64 32)"`)
	}
	return nil
}

func (c Config) inUse() bool { return len(c.AllowedPrefixes) > 0 || c.ProposalURL != "" }

// minKeyBytes is the shortest key that Standard Webhooks allows.
const minKeyBytes = 24

// KeyAdvice says what to do about a weak key.
const KeyAdvice = `Set SLUICE_CALLBACK_SECRET to "whsec_$(openssl rand -base64 32)", and give it to the receivers.`

// WeakKey says why the key is weak, or returns "". It is no error, because the receivers already have the key.
func (c Config) WeakKey() string {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(c.Secret, "whsec_"))
	if !c.inUse() || err != nil || len(key) >= minKeyBytes {
		return ""
	}
	return fmt.Sprintf("the key that signs callbacks has %d bytes, and Standard Webhooks asks for at least %d", len(key), minKeyBytes)
}

// Check returns why target may not be called, or nil. Hosts are compared whole
// and paths by segment, so that a look-alike never passes as a prefix.
func (c Config) Check(target string) error {
	u, ok := parse(target)
	if !ok {
		return model.Say("bad_callback",
			"must be an http or https URL of at most 2,048 bytes, with no user name and no . or .. in its path")
	}
	for _, prefix := range c.AllowedPrefixes {
		if p, ok := parse(prefix); ok && p.Scheme == u.Scheme && strings.EqualFold(p.Host, u.Host) &&
			strings.HasPrefix(u.Path+"/", strings.TrimSuffix(p.Path, "/")+"/") {
			return nil
		}
	}
	return model.Say("callback_not_allowed", "is not allowed; ask an administrator to add its prefix to callbacks.allowedPrefixes")
}

func parse(raw string) (*url.URL, bool) {
	u, err := url.Parse(raw)
	if err != nil || len(raw) > 2048 || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil {
		return nil, false
	}
	segments := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' })
	return u, !slices.Contains(segments, "..") && !slices.Contains(segments, ".")
}
