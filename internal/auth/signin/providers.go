package signin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/auth"
)

// Providers are the issuers of one version of the settings. The zero value has none.
type Providers []*provider

// Load reads the secrets and certificates that issuers name, and reaches no provider.
// Where an entry is the same as in before, the keys that have been learnt are kept.
func Load(issuers []auth.Issuer, before Providers) (providers Providers, faults error) {
	for i, issuer := range issuers {
		p, err := newProvider(issuer)
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("oidc[%d]: %w", i, err))
			continue
		}
		old := before.find(issuer.URL)
		if old != nil && reflect.DeepEqual(old.Issuer, issuer) && old.secret == p.secret && old.authorities == p.authorities {
			p = old
		}
		providers = append(providers, p)
	}
	return providers, faults
}

func (providers Providers) find(issuer string) *provider {
	at := slices.IndexFunc(providers, func(p *provider) bool { return p.URL == issuer })
	if at < 0 {
		return nil
	}
	return providers[at]
}

// ForPeople lists the issuers that people can sign in with.
func (providers Providers) ForPeople() []string {
	issuers := []string{}
	for _, p := range providers {
		if p.ClientID != "" {
			issuers = append(issuers, p.URL)
		}
	}
	return issuers
}

// Reach fetches each provider's description and keys.
func (providers Providers) Reach(ctx context.Context) (faults error) {
	for _, p := range providers {
		_, err := p.discover(ctx)
		faults = errors.Join(faults, err)
	}
	return faults
}
