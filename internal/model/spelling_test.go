package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextBecomesTypedFields(t *testing.T) {
	for _, c := range []struct {
		field      Field
		text       string
		want       Change
		unreadable bool
	}{
		{FieldValue, " 007 ", Change{Value: Some(" 007 ")}, false},
		{FieldValue, "", Change{Value: Some("")}, false},
		{FieldValue, Mask, Change{}, false},
		{FieldDescription, "", Change{Description: Some("")}, false},
		{FieldSecret, " ＹＥＳ ", Change{Secret: Some(true)}, false},
		{FieldSecret, "否", Change{Secret: Some(false)}, false},
		{FieldSecret, " ", Change{}, false},
		{FieldHotReload, "maybe", Change{}, true},
		{FieldAction, "删除", Change{Delete: true}, false},
		{FieldAction, "Set", Change{}, false},
		{FieldAction, "remove", Change{}, true},
		{FieldVersion, "0", Change{Version: Some[int64](0)}, false},
		{FieldVersion, "-1", Change{}, true},
		{FieldVersion, "1.0", Change{}, true},
	} {
		var got Change
		got.SetText(c.field, c.text)
		assert.Equal(t, c.text, got.Text(c.field), "it is given back as written")
		assert.Equal(t, c.unreadable, got.Spelling.Unreadable.Has(c.field), "%s %q", c.field, c.text)
		got.Spelling = Spelling{}
		assert.Equal(t, c.want, got, "%s %q", c.field, c.text)
	}
}

func TestATypedChangeReadsBackFromItsText(t *testing.T) {
	typed := Change{
		Name: Name{"shop", "prod"}, Key: "k", Delete: true, Value: Some("v"), Description: Some(""),
		HotReload: Some(false), Secret: Some(true), Version: Some[int64](7), DependsOn: "a,b",
	}
	var read Change
	for field := range NumFields {
		read.SetText(field, typed.Text(field))
	}
	read.Spelling = Spelling{}
	assert.Equal(t, typed, read)
}
