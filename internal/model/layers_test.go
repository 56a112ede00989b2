package model

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLayersComeInTheOrderInWhichTheyWin(t *testing.T) {
	assert.Equal(t, "[application/base shop/base application/prod shop/prod application/eu shop/eu]",
		fmt.Sprint(Layers("shop", []string{"prod", "eu"})))
	assert.Equal(t, "[application/base shop/base]", fmt.Sprint(Layers("shop", []string{"base"})))
	assert.Equal(t, "[application/base application/prod]", fmt.Sprint(Layers("application", []string{"prod", "prod"})))
}
