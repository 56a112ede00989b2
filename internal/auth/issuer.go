package auth

import (
	"fmt"
	"net"
	"net/url"
	"slices"
)

// Issuer is an OpenID provider whose tokens are accepted.
type Issuer struct {
	URL string `yaml:"issuer"`
	// ClientID is the client that people sign in through, and an audience of their tokens.
	ClientID string `yaml:"clientId,omitempty"`
	// ClientSecret says where the client's secret is, as env:NAME or file:PATH. A public client has none.
	ClientSecret string `yaml:"clientSecret,omitempty"`
	// Audience is what workloads' tokens are made out to.
	Audience string `yaml:"audience,omitempty"`
	// Scopes replace those that are asked for at sign-in.
	Scopes []string `yaml:"scopes,omitempty"`
	// CAFile holds the certificates that the issuer's own is checked against, in place of the system's.
	CAFile string `yaml:"caFile,omitempty"`
	// TokenFile holds a token for an issuer that shows its description and keys only to those who have one, as a cluster's does.
	TokenFile string `yaml:"tokenFile,omitempty"`
}

const maxIssuerURL = 160

func checkIssuers(issuers []Issuer) (faults []error) {
	for n, issuer := range issuers {
		found := issuer.check()
		if slices.ContainsFunc(issuers[:n], func(earlier Issuer) bool { return earlier.URL == issuer.URL }) {
			found = append(found, "the issuer is listed twice; one entry can have both a clientId and an audience")
		}
		for _, fault := range found {
			faults = append(faults, fmt.Errorf("oidc[%d]: %s", n, fault))
		}
	}
	return faults
}

func (i Issuer) check() (faults []string) {
	u, err := url.Parse(i.URL)
	if err != nil || !Confidential(u) || u.User != nil || u.RawQuery != "" || u.Fragment != "" || !isWord(i.URL, maxIssuerURL) {
		faults = append(faults,
			"issuer must be an https URL with no query, as the provider's tokens have it in iss; http is for loopback only")
	}
	if i.ClientID == "" && i.Audience == "" {
		faults = append(faults, "it needs a clientId for people, or an audience for workloads")
	}
	return faults
}

// Confidential reports whether what is sent to a URL is safe from the network.
func Confidential(u *url.URL) bool {
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return u.Host != "" && (u.Scheme == "https" || (u.Scheme == "http" && loopback))
}
