package auth

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ReadSecret returns the secret that a setting names as env:NAME or file:PATH. Its error follows the setting's name.
func ReadSecret(source string) (secret string, err error) {
	switch kind, name, _ := strings.Cut(source, ":"); kind {
	case "env":
		secret = os.Getenv(name)
	case "file":
		content, err := os.ReadFile(name)
		if err != nil {
			return "", fmt.Errorf("cannot be read: %w", err)
		}
		secret = string(content)
	default:
		return "", errors.New("must be env:NAME or file:PATH, never the secret itself")
	}
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return "", fmt.Errorf("names %s, which is unset or empty", source)
	}
	return secret, nil
}
