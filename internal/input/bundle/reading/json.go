package reading

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Items calls visit for each object of a JSON array, with the line on which it starts.
func Items[T any](ctx context.Context, file, text string, visit func(item T, line int) error) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	line, counted := 1, 0
	nextLine := func() int {
		rest := strings.TrimLeft(text[decoder.InputOffset():], ", \t\r\n")
		offset := max(counted, len(text)-len(rest))
		line += strings.Count(text[counted:offset], "\n")
		counted = offset
		return line
	}
	// The decoder's own errors quote the text, which may be a secret.
	broken := func(line int) error {
		return model.RefuseInput("bad_export.items",
			"the file is not a JSON array of items from here on; export it again, or check --format").At(file, line)
	}

	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return broken(1)
	}
	for decoder.More() {
		if err := ctx.Err(); err != nil {
			return err
		}
		start := nextLine()
		var item T
		if err := decoder.Decode(&item); err != nil {
			return broken(start)
		}
		if err := visit(item, start); err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return broken(nextLine())
	}
	end := nextLine()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return broken(end)
	}
	return nil
}
