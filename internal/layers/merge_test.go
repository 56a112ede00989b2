package layers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

// keys is a layer of some keys, with spaces between them.
type keys string

func (k keys) all() []string { return slices.Sorted(strings.FieldsSeq(string(k))) }

func (k keys) Lookup(_ context.Context, key string) (*model.PublishedItem, error) {
	if !slices.Contains(k.all(), key) {
		return nil, nil
	}
	return &model.PublishedItem{Item: model.Item{Key: key}}, nil
}

func (k keys) Lists(context.Context) (map[string]bool, error) {
	lists := map[string]bool{}
	for _, key := range k.all() {
		lists[model.ListOf(key)] = lists[model.ListOf(key)] || model.ListOf(key) != key
	}
	return lists, nil
}

func (k keys) Items(_ context.Context, after string, visit func(*model.PublishedItem) bool) error {
	for _, key := range k.all() {
		if key > after && !visit(&model.PublishedItem{Item: model.Item{Key: key}}) {
			break
		}
	}
	return nil
}

func TestALaterLayerWinsAKeyOrAWholeList(t *testing.T) {
	for want, stack := range map[string][]keys{
		"a:0 b:1 c:1":               {"a b", "b c"},
		"h[0]:1":                    {"h[0] h[1] h[2]", "h[0]"},
		"h[1]:1":                    {"h[0] h[1] h[2]", "h[1]"},
		"h:1":                       {"h[0] h[1]", "h"},
		"h.x:0 h[0]:2 h[a]:0":       {"h h.x h[a]", "h[0] h[1]", "h[0]"},
		"u[0].name:1 v[0]:0":        {"u[0].name u[0].roles[0] u[1].name v[0]", "u[0].name"},
		"m[k].x:0 m[k].y[0]:1 n:0":  {"m[k].x m[k].y[0] m[k].y[1] n", "m[k].y[0]"},
		"h:1 h[0]:1":                {"h[0] h[1]", "h h[0]"},
		"sluice.included:1 z[0]:0":  {"z[0]", "sluice.include sluice.included"},
		"h[0]:0 h[10]:0 h[1]:0 z:1": {"h[0] h[1] h[10]", "z"},
	} {
		merged := func(after string) (all []string) {
			require.NoError(t, Merge(t.Context(), stack, after, func(layer keys, item *model.PublishedItem) bool {
				all = append(all, fmt.Sprint(item.Key, ":", slices.Index(stack, layer)))
				return true
			}))
			return all
		}
		whole := merged("")
		assert.Equal(t, want, strings.Join(whole, " "))
		for i, entry := range whole {
			key, _, _ := strings.Cut(entry, ":")
			assert.Equal(t, strings.Join(whole[i+1:], " "), strings.Join(merged(key), " "), "a page after %s of %s", key, want)
		}
	}
}
