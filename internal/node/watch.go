package node

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/exporter"
)

// SettingsSource is where a process's settings come from.
type SettingsSource struct {
	// File is the settings file, if there is one.
	File string
	// Load reads File, and lays the variables and flags over it.
	Load func() (settings.Settings, error)
}

// reading is what a SettingsSource held at one time.
type reading struct {
	settings settings.Settings
	err      error
	empty    bool
	// digest covers the settings file, and the report and secret files that it names.
	digest string
}

// rereadable is false of a pipe, which gives its text once.
func (source SettingsSource) rereadable() bool {
	info, err := os.Stat(source.File)
	return err != nil || info.Mode().IsRegular()
}

// read compares contents, as neither a file's time nor its inode survives every way of replacing it.
func (source SettingsSource) read() (r reading) {
	hash := sha256.New()
	add := func(file string) []byte {
		content, err := os.ReadFile(file)
		fmt.Fprintf(hash, "%q %v %d %s", file, err, len(content), content)
		return content
	}
	r.empty = source.File != "" && len(add(source.File)) == 0
	r.settings, r.err = source.Load()
	reports, _ := exporter.ReportFiles(r.settings.Export.Reports) // loading the reports names the fault
	for _, file := range append(reports, namedFiles(&r.settings)...) {
		add(file)
	}
	r.digest = string(hash.Sum(nil))
	return r
}

// namedFiles lists the files of secrets and certificates that are reloaded.
func namedFiles(s *settings.Settings) (files []string) {
	var secrets []string
	for _, p := range s.Principals {
		secrets = append(secrets, p.ApolloSecrets...)
	}
	for _, issuer := range s.OIDC {
		secrets, files = append(secrets, issuer.ClientSecret), append(files, issuer.CAFile)
	}
	for _, source := range secrets {
		if file, ok := strings.CutPrefix(source, "file:"); ok {
			files = append(files, file)
		}
	}
	return files
}
