package events

import "time"

// SignInChoices lists the OpenID providers that people can sign in with. It is empty unless the server has some.
type SignInChoices struct {
	Issuers []string `json:"issuers"`
}

// SignInRequest begins a sign-in.
type SignInRequest struct {
	Issuer string `json:"issuer" maxLength:"160"`
	// RedirectURI is where the provider sends the browser afterwards, with the parameters code and state.
	RedirectURI string `json:"redirectUri" minLength:"1" maxLength:"2000"`
}

// SignInAttempt is a sign-in that has begun. The caller keeps it, and sends the browser to URL.
type SignInAttempt struct {
	URL string `json:"url"`
	// State must be compared with the one that the browser comes back with.
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// SignInProof finishes a sign-in, with the provider's code and what the attempt held.
type SignInProof struct {
	SignInRequest
	Code     string `json:"code" minLength:"1"`
	Nonce    string `json:"nonce" minLength:"1"`
	Verifier string `json:"verifier" minLength:"1"`
}

// SignInRenewal asks for a new token in place of one that is about to expire.
type SignInRenewal struct {
	Issuer       string `json:"issuer" maxLength:"160"`
	RefreshToken string `json:"refreshToken" minLength:"1"`
}

// SignIn is a person's token, to be sent as any other.
type SignIn struct {
	Issuer  string    `json:"issuer"`
	Name    string    `json:"name"`
	Token   string    `json:"token"`
	Expires time.Time `json:"expires"`
	// RefreshToken is empty if the provider gives none.
	RefreshToken string `json:"refreshToken,omitempty"`
}
