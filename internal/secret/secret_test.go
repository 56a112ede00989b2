package secret

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestRulings(t *testing.T) {
	never, public := model.Item{}, model.Item{Version: 1}
	hidden, deleted := model.Item{Version: 1, Secret: true}, model.Item{Version: 2, Secret: true, Deleted: true}
	yes, no := model.Some(true), model.Some(false)
	for name, c := range map[string]struct {
		write Write
		want  Ruling
	}{
		"a new key":                       {Write{Key: "a", Newest: never}, Public},
		"asked":                           {Write{Key: "a", Newest: public, Asked: yes}, Secret},
		"stored":                          {Write{Key: "a", Newest: hidden}, Secret},
		"deleted":                         {Write{Key: "a", Newest: deleted}, Secret},
		"from a secret":                   {Write{Key: "a", Newest: public, FromSecret: true}, Secret},
		"made public without the grant":   {Write{Key: "a", Newest: deleted, Asked: no}, SecretForWantOfReveal},
		"made public with it":             {Write{Key: "a", Newest: hidden, Asked: no, MayReveal: true}, MadePublic},
		"a pattern":                       {Write{Key: "a", Newest: public, Always: true}, Secret},
		"a pattern overrules":             {Write{Key: "a", Newest: hidden, Always: true, Asked: no, MayReveal: true}, SecretByPattern},
		"a new suspect":                   {Write{Key: "db.pwd", Newest: never}, SecretByName},
		"a suspect said to be public":     {Write{Key: "db.pwd", Newest: never, Asked: no}, Public},
		"an override of a secret":         {Write{Key: "a", Value: "v", Newest: public, Beneath: true}, SecretByLayer},
		"an override that stays as it is": {Write{Key: "a", Newest: public, Beneath: true}, Public},
		"an override said to be public":   {Write{Key: "a", Newest: never, Beneath: true, Asked: no}, SecretForWantOfReveal},
		"a URL that gains a password":     {Write{Key: "a", Value: "redis://:pw@h", Newest: public}, SecretByValue},
		"the same, said to be public":     {Write{Key: "a", Value: "redis://:pw@h", Newest: public, Asked: no}, PublicCredential},
		"a copy of that":                  {Write{Key: "a", Value: "redis://:pw@h", Newest: never, Copied: true}, Public},
		"a copy over a secret":            {Write{Key: "a", Newest: hidden, Copied: true, MayReveal: true}, SecretStill},
		"a stored suspect":                {Write{Key: "db.pwd", Newest: public}, Public},
	} {
		assert.Equal(t, c.want, c.write.Rule(), name)
	}
}

func newKeys(t *testing.T) *Keys {
	// The standard alphabet, which is what openssl prints.
	master, err := OpenMaster(t.Context(), "base64key://"+strings.Repeat("+/", 21)+"A=")
	require.NoError(t, err)
	wrapped, err := NewWrapped(t.Context(), master)
	require.NoError(t, err)
	keys := new(Keys)
	require.NoError(t, keys.Unwrap(t.Context(), wrapped, master))
	return keys
}

func TestAMasterKeyIsNeverMadeUpOrQuoted(t *testing.T) {
	for _, url := range []string{"base64key://", "base64key://hunter2", "hunter2", "file://hunter2"} {
		_, err := OpenMaster(t.Context(), url)
		require.Error(t, err, url)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAValueOpensOnlyInItsOwnPlace(t *testing.T) {
	keys := newKeys(t)
	sealed, err := keys.SealValue(1, "a", "hunter2")
	require.NoError(t, err)
	value, err := keys.OpenValue(1, "a", sealed)
	require.NoError(t, err)
	require.Equal(t, "hunter2", value)
	failure := func(_ string, err error) error { return err }
	assert.ErrorIs(t, failure(keys.OpenValue(2, "a", sealed)), ErrBroken)
	assert.ErrorIs(t, failure(keys.OpenValue(1, "b", sealed)), ErrBroken)
	assert.ErrorIs(t, failure(newKeys(t).OpenValue(1, "a", sealed)), ErrBroken)
	assert.ErrorIs(t, failure(new(Keys).OpenValue(1, "a", sealed)), errLocked)
}

func TestAStreamOpensWholeOrFails(t *testing.T) {
	keys := newKeys(t)
	open := func(name string, stored io.Reader) (string, error) {
		plain, _, err := keys.OpenStream(name, stored)
		if err != nil {
			return "", err
		}
		text, err := io.ReadAll(plain)
		return string(text), err
	}
	for _, size := range []int{0, 1, 100_000} {
		text := strings.Repeat("x", size)
		var sealed bytes.Buffer
		require.NoError(t, keys.SealStream("a", func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})(&sealed))
		stored := sealed.String()
		for _, form := range []string{stored, text} {
			got, err := open("a", strings.NewReader(form))
			require.NoError(t, err)
			require.True(t, got == text)
		}
		_, err := open("b", strings.NewReader(stored))
		require.ErrorIs(t, err, ErrBroken)
		for _, length := range []int{len(marker), len(marker) + 4096, len(stored) - 1} {
			_, err = open("a", strings.NewReader(stored[:min(length, len(stored)-1)]))
			require.ErrorIs(t, err, ErrBroken, "%d of %d bytes", length, len(stored))
		}
		outage := errors.New("the blob store is away")
		_, err = open("a", io.MultiReader(strings.NewReader(stored[:len(stored)/2]), iotest.ErrReader(outage)))
		require.ErrorIs(t, err, outage)
	}
}
