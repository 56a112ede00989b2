package apollo

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

const (
	// maxSkew is how far a request's timestamp may be from this clock. It is Apollo's own default.
	maxSkew = time.Minute
	// minSecret keeps an overheard signature from giving its secret away to a search.
	minSecret = 16
)

// Keys are the principals' access keys.
type Keys []key

type key struct {
	secret string
	owner  string
}

// LoadKeys reads each principal's apolloSecrets from the variables and files that they name.
func LoadKeys(principals []auth.Principal) (Keys, error) {
	var keys Keys
	var faults []error
	for i, p := range principals {
		for n, source := range p.ApolloSecrets {
			secret, err := readSecret(source)
			if err == nil && slices.ContainsFunc(keys, func(k key) bool { return k.secret == secret }) {
				err = errors.New("is used twice; give each principal its own")
			}
			if err != nil {
				faults = append(faults, fmt.Errorf("principals[%d] (%s): apolloSecrets[%d] %w", i, p.Name, n, err))
				continue
			}
			keys = append(keys, key{secret, p.Name})
		}
	}
	return keys, errors.Join(faults...)
}

func readSecret(source string) (string, error) {
	secret, err := auth.ReadSecret(source)
	if err == nil && len(secret) < minSecret {
		err = fmt.Errorf("names %s, which is under %d characters; `openssl rand -hex 16` makes a secret", source, minSecret)
	}
	return secret, err
}

// signer returns the name of the principal whose secret signed a request. The app that the header
// names is not signed, so it is ignored: grants alone say what a principal may read. path is what was signed.
func (keys Keys) signer(r *http.Request, path string, now time.Time) (string, error) {
	credentials, isApollo := strings.CutPrefix(r.Header.Get("Authorization"), "Apollo ")
	timestamp := r.Header.Get("Timestamp")
	millis, err := strconv.ParseInt(timestamp, 10, 64)
	if !isApollo || err != nil {
		return "", model.Refuse(events.CodeUnauthenticated, "bad_signature.missing",
			"the request is not signed; set apollo.access-key.secret to one of a principal's apolloSecrets")
	}
	if now.Sub(time.UnixMilli(millis)).Abs() > maxSkew {
		return "", model.Refuse(events.CodeUnauthenticated, "bad_signature.time",
			"the request's Timestamp is over a minute from this server's clock; set both clocks right")
	}
	given, signed := credentials[strings.LastIndex(credentials, ":")+1:], timestamp+"\n"+path
	for _, k := range keys {
		mac := hmac.New(sha1.New, []byte(k.secret))
		mac.Write([]byte(signed))
		if hmac.Equal([]byte(given), []byte(base64.StdEncoding.EncodeToString(mac.Sum(nil)))) {
			return k.owner, nil
		}
	}
	return "", model.Refuse(events.CodeUnauthenticated, "bad_signature",
		"the signature fits no principal's apolloSecrets; check the secret, and that no proxy rewrites the path")
}

// onlyEnv returns the env of a principal whose grants are all in one, or in base and its clusters. Otherwise it returns "".
func onlyEnv(p *auth.Principal) (only string) {
	for _, pattern := range p.Patterns(auth.Read) {
		switch env, _, _ := strings.Cut(pattern.Env, "."); {
		case env == model.BaseEnv:
		case strings.Contains(env, "*") || (only != "" && env != only):
			return ""
		default:
			only = env
		}
	}
	return only
}
