package cli

import (
	"context"
	"os/exec"
	"path"
	"regexp"
	"strings"
)

// gitSet names a folder in a Git checkout by its remote and its path, or returns "". Every clone gives the same name.
func gitSet(ctx context.Context, folder string) string {
	git := func(args ...string) (string, error) {
		out, err := exec.CommandContext(ctx, "git", append([]string{"-C", folder}, args...)...).Output()
		return strings.TrimSpace(string(out)), err
	}
	remote, remoteErr := git("config", "--get", "remote.origin.url")
	within, withinErr := git("rev-parse", "--show-prefix")
	if remoteErr != nil || withinErr != nil {
		return ""
	}
	return path.Join(repositoryName(remote), within)
}

// remoteHost fits what a remote's path follows: in a URL, or in ssh's short form.
var remoteHost = regexp.MustCompile(`^(?:\w[\w+]*://(?:.*@)?([^/:]*)(?::\d*)?|(?:[^/]*@)?([^/:]{2,}):)`)

// repositoryName leaves out a remote's scheme, credentials and port, in which clones differ.
func repositoryName(remote string) string {
	name, _, _ := strings.Cut(remoteHost.ReplaceAllString(remote, "$1$2/"), "?")
	return strings.TrimSuffix(path.Clean(name), ".git")
}
