package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/pkg/events"
)

// diskCopy is a snapshot as CacheConfig.File holds it. Later releases read it, so fields may only be added.
type diskCopy struct {
	// Of says what the copy is of, so that one app never starts from another's.
	Of       string                `json:"of"`
	Revision int64                 `json:"revision"`
	Layers   []events.NamespaceRef `json:"layers"`
	Entries  map[string]Entry      `json:"entries"`
	Details  map[string]detail     `json:"details,omitempty"`
}

func (c *Cache) subject() string {
	subject := fmt.Sprintf("%s/%s layers=%t reveal=%t", c.config.App, c.config.Env, c.config.Layers, c.config.Reveal || c.config.Layers)
	if c.config.Files {
		subject += " files=true"
	}
	return subject
}

// saveCopy replaces the file in one step, with one that only its owner may read.
func (c *Cache) saveCopy(s *Snapshot) error {
	dir := filepath.Dir(c.config.File)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".sluice-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	err = json.NewEncoder(file).Encode(diskCopy{c.subject(), s.Revision, s.layers, s.entries, s.details})
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.config.File)
}

func (c *Cache) startFromCopy() error {
	text, err := os.ReadFile(c.config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read the copy on disk: %w", err)
	}
	var saved diskCopy
	if json.Unmarshal(text, &saved) != nil || saved.Of != c.subject() { // the decoder's error could quote a secret
		return fmt.Errorf("%s is damaged, or is a copy of something other than %s, so it is not used", c.config.File, c.subject())
	}
	c.swap(nil, &Snapshot{Revision: saved.Revision, FromDisk: true, layers: saved.Layers, entries: saved.Entries, details: saved.Details})
	c.markLoaded()
	return nil
}
