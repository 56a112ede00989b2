package api

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestWhichVersionsAnIfMatchAllows(t *testing.T) {
	absent, deleted, third := model.Item{}, model.Item{Version: 3, Deleted: true}, model.Item{Version: 3}
	for header, want := range map[string][]model.Item{
		``: {absent, deleted, third}, `*`: {third}, `"3"`: {third}, `W/"3"`: {third}, `3`: {third}, `"0"`: {absent, deleted}, `"2"`: nil,
	} {
		precondition, err := parseIfMatch(header)
		require.NoError(t, err, header)
		for _, stored := range []model.Item{absent, deleted, third} {
			assert.Equal(t, slices.Contains(want, stored), precondition.check(stored) == nil, "%s of %+v", header, stored)
		}
	}
	for _, header := range []string{`"-1"`, `"3", "4"`, `latest`} {
		_, err := parseIfMatch(header)
		assert.ErrorContains(t, err, "must be the item's version", header)
	}
}
