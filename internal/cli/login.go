package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// loginTime is how long a person has to sign in.
const loginTime = 5 * time.Minute

// usualPort is the same each time, because Dex, Okta and Auth0 take only the redirect URIs that they have been given.
const usualPort = 8250

// returnPage has an empty icon, because nothing will be listening when the browser asks for one.
const returnPage = `<!doctype html><meta charset="utf-8"><title>Sluice</title><link rel="icon" href="data:,">
<p lang="en">You can close this page and go back to the terminal.<p lang="zh">可以关闭此页面并返回终端。`

type loginFlags struct {
	issuer    string
	port      uint16
	noBrowser bool
}

func (a *app) loginCommand() *cobra.Command {
	var flags loginFlags
	cmd := &cobra.Command{
		Use: "login", Short: "Sign in to SLUICE_SERVER with your company account", Args: takes(0),
		Long: `Sign in to SLUICE_SERVER with your company account, in a browser.

Later commands use the sign-in, and renew it, unless SLUICE_TOKEN or SLUICE_TOKEN_FILE is set.
Over SSH, forward the port that the browser comes back to: ssh -L 8250:127.0.0.1:8250 HOST`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, kept, err := a.keptSignIn()
			if err != nil {
				return err
			}
			return reach(server, "", func(c *client.Client) error {
				signIn, err := a.login(cmd.Context(), c, flags)
				if err != nil {
					return err
				}
				if err := kept.save(signIn); err != nil {
					return err
				}
				who := map[string]string{"name": signIn.Name, "issuer": signIn.Issuer}
				return a.show(who, func() { a.say("Signed in to %s as %s.", server, signIn.Name) })
			})
		},
	}
	cmd.Flags().StringVar(&flags.issuer, "issuer", "", "the provider's `URL`, if the server has several")
	cmd.Flags().Uint16Var(&flags.port, "port", 0, "the loopback `port` that the browser comes back to (default: 8250, if it is free)")
	cmd.Flags().BoolVar(&flags.noBrowser, "no-browser", false, "only print the address to open")
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "Forget the sign-in to SLUICE_SERVER", Args: takes(0),
		RunE: func(*cobra.Command, []string) error {
			server, kept, err := a.keptSignIn()
			if err != nil {
				return err
			}
			if err := kept.forget(); err != nil {
				return err
			}
			return a.show(struct{}{}, func() { a.say("Signed out of %s.", server) })
		},
	}
}

// keptSignIn returns the server that commands call, and where the sign-in to it is kept.
func (a *app) keptSignIn() (server string, kept signInFile, err error) {
	s, err := a.settings()
	if err != nil {
		return "", "", err
	}
	kept, err = signInFor(s.Server)
	return s.Server, kept, err
}

func (a *app) login(ctx context.Context, c *client.Client, flags loginFlags) (*events.SignIn, error) {
	issuer, err := chooseIssuer(ctx, c, flags.issuer)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", cmp.Or(flags.port, usualPort)))
	if err != nil && flags.port == 0 {
		fmt.Fprintf(a.err, "Port %d is in use, so another is taken. Some providers refuse that.\n", usualPort)
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	defer listener.Close()
	request := events.SignInRequest{Issuer: issuer, RedirectURI: fmt.Sprintf("http://%s/callback", listener.Addr())}
	attempt, err := c.StartSignIn(ctx, request)
	if err != nil {
		return nil, err
	}
	// The system would open a file, or start a program, for some other kinds of address.
	if !strings.HasPrefix(attempt.URL, "https://") && !strings.HasPrefix(attempt.URL, "http://") {
		return nil, errors.New("the server gave no web address to sign in at; check SLUICE_SERVER")
	}
	fmt.Fprintf(a.err, "Sign in at this address:\n  %s\n", attempt.URL)
	if !flags.noBrowser {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(attempt.URL) }() // the address has been printed
	}
	answer, err := awaitBrowser(ctx, listener, attempt.State)
	switch {
	case err != nil:
		return nil, err
	case answer.Has("iss") && answer.Get("iss") != issuer:
		return nil, errors.New("the answer came from another provider; run `sluice login` again")
	case answer.Get("code") == "":
		return nil, fmt.Errorf("the provider refused the sign-in with %.80q; ask its administrator", answer.Get("error"))
	}
	return c.FinishSignIn(ctx, events.SignInProof{
		SignInRequest: request, Code: answer.Get("code"), Nonce: attempt.Nonce, Verifier: attempt.Verifier,
	})
}

func chooseIssuer(ctx context.Context, c *client.Client, wanted string) (string, error) {
	choices, err := c.SignInChoices(ctx)
	switch {
	case err != nil:
		return "", err
	case len(choices.Issuers) == 0:
		return "", errors.New("this server has no provider to sign in with; set SLUICE_TOKEN, or ask an administrator to set oidc")
	case wanted == "" && len(choices.Issuers) == 1:
		return choices.Issuers[0], nil
	case !slices.Contains(choices.Issuers, wanted):
		return "", usagef("--issuer must be one of %s", strings.Join(choices.Issuers, ", "))
	}
	return wanted, nil
}

// awaitBrowser returns the query with which the browser comes back. It ignores any that has another state.
func awaitBrowser(ctx context.Context, listener net.Listener, state string) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that sluice is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, returnPage)
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // it ends at Shutdown
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // a browser may keep a spare connection open
	}()
	select {
	case answer := <-answers:
		return answer, nil
	case <-time.After(loginTime):
		return nil, fmt.Errorf("nobody signed in within %s; run `sluice login` again", loginTime)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
