package spring

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
)

func TestPlaceholdersThatNeverEndAreRefused(t *testing.T) {
	keys := values{"self": "${self}", "l0": "${l1}${l1}", "l40": "x"}
	for i := 1; i < 40; i++ {
		keys[fmt.Sprint("l", i)] = fmt.Sprintf("${l%d}${l%[1]d}", i+1)
	}
	lookup := func(key string) (*model.PublishedItem, error) {
		return &model.PublishedItem{Item: model.Item{Value: keys[key]}}, nil
	}
	for _, text := range []string{"${self}", "${l0}", strings.Repeat("${", 50_000) + strings.Repeat("}", 50_000)} {
		_, err := resolvePlaceholders(text, lookup)
		assert.ErrorIs(t, err, errUnresolvable)
	}
}
