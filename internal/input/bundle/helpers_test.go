package bundle_test

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/bundle"
	"github.com/sluice/sluice/internal/model"
)

// files are the contents of a zip, by path.
type files map[string]string

// values are by "app/env key".
type values map[string]string

func zipOf(t testing.TB, content files) string {
	var buffer bytes.Buffer
	z := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		w, err := z.Create(name)
		require.NoError(t, err)
		_, err = w.Write([]byte(content[name]))
		require.NoError(t, err)
	}
	require.NoError(t, z.Close())
	return buffer.String()
}

func save(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "upload")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

type outcome struct {
	values   values
	changes  map[string]model.Change
	warnings string
	err      error
}

func read(t *testing.T, content string, opts bundle.Options) outcome {
	t.Helper()
	got := outcome{values: values{}, changes: map[string]model.Change{}}
	result, err := bundle.Read(t.Context(), save(t, content), opts, func(c *model.Change) error {
		id := c.Name.String() + " " + c.Key
		if len(c.Faults) == 0 {
			require.NotContains(t, got.values, id)
			got.values[id] = c.Value.Value
		}
		got.changes[id] = *c
		return nil
	})
	got.warnings, got.err = strings.Join(model.Texts(result.Warnings), "\n"), err
	return got
}

// example is an input, and either what it yields or the words of its refusal.
type example struct {
	zip      files
	text     string
	opts     bundle.Options
	want     values
	warnings []string
	refusal  string
}

func check(t *testing.T, format string, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			if e.zip != nil {
				e.text = zipOf(t, e.zip)
			}
			e.opts.Format = format
			got := read(t, e.text, e.opts)
			if e.refusal != "" {
				require.ErrorAs(t, got.err, new(*model.Refusal))
				require.ErrorContains(t, got.err, e.refusal)
				require.NotContains(t, got.err.Error(), "hunter2")
				return
			}
			require.NoError(t, got.err)
			require.Equal(t, e.want, got.values)
			for _, warning := range e.warnings {
				require.Contains(t, got.warnings, warning)
			}
		})
	}
}
