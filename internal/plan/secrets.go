package plan

import (
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
)

// classify has package secret rule on a row. A failed row keeps the flag that it asked for.
func (t *Table) classify(in target, r *Row, newest *model.Item) secret.Ruling {
	write := secret.Write{
		App: in.App, Key: r.Key, Value: r.Value, Asked: given(r, model.FieldSecret, r.Secret), Always: t.Policy.SecretKeys.Match(r.Key),
		Newest: *newest, FromSecret: r.Hide, Copied: r.Marks.Has(Copied), Beneath: r.Marks.Has(SecretBeneath) && !r.Delete,
		MayReveal: in.mayReveal,
	}
	ruling := write.Rule()
	if ruling == secret.Public {
		return ruling
	}
	r.Hide = ruling != secret.PublicCredential
	if r.Outcome == Failed {
		return ruling
	}
	r.Secret = ruling.IsSecret()
	r.Marks.AddIf(!r.Delete, rulingMarks[ruling])
	r.Marks.AddIf(r.Hide && (r.Secret || r.Delete) && newest.Version > 0 && !newest.Secret, NewlySecret)
	return ruling
}

var rulingMarks = map[secret.Ruling]Marks{
	secret.MadePublic: madePublic, secret.PublicCredential: publicCredential, secret.SecretByPattern: overruledByPattern,
	secret.SecretForWantOfReveal: overruledForWantOfReveal, secret.SecretStill: secretStill, secret.SecretByLayer: secretByLayer,
	secret.SecretByName: secretByName, secret.SecretByValue: secretByValue,
}

// hideStrays hides the values of rows that were compared with no namespace, if they might be secrets.
func (t *Table) hideStrays() {
	for _, g := range t.strays {
		for i := range g.Rows {
			row := &g.Rows[i]
			t.classify(target{Name: g.Namespace.Name}, row, &model.Item{})
			row.Hide = row.Hide || t.Denied
		}
	}
}

// secrecyNotice says what became of rows with a mark. Its text is for warnOf.
type secrecyNotice struct {
	mark       Marks
	code, text string
}

var secrecyNotices = []secrecyNotice{
	{typedMask, "secrets_kept", "****** keeps the stored secret, so these rows set no new value ({count}, the first being {first})"},
	{madePublic, "secrets_made_public", "secrets are made public ({count}, the first being {first})"},
	{overruledByPattern, "secrets_stay.pattern",
		"keys that fit import.secretKeys stay secret, although their rows say otherwise ({count}, the first being {first})"},
	{overruledForWantOfReveal, "secrets_stay.grant",
		"secrets stay secret, because making one public needs the reveal grant ({count}, the first being {first})"},
	{secretStill, "secrets_stay.restored", "keys that have since been made secret stay so ({count}, the first being {first}); " +
		"to make one public, set it with --secret=false"},
	{secretByLayer, "made_secret.layer",
		"keys are made secret, because they are secret in a lower layer ({count}, the first being {first})"},
	{secretByName, "made_secret.name", "new keys are made secret, because they are named like credentials " +
		"({count}, the first being {first}); for one that is none, set secret to false"},
	{secretByValue, "made_secret.value", "values are made secret, because they hold a password or a private key " +
		"({count}, the first being {first}); for one that holds none, set secret to false"},
	{publicCredential, "public_credentials",
		"values that hold a password or a private key are public, because their rows say so ({count}, the first being {first})"},
}

// warnOfSecrets says where rows did something with a secret that their author may not expect.
func (t *Table) warnOfSecrets() {
	tallies := make([]tally, len(secrecyNotices))
	writes := len(t.WritingGroups()) > 0
	t.each(func(g *Group, r *Row) {
		if r.Marks == 0 || r.Outcome == Failed || r.Outcome == Skipped {
			return
		}
		for i, notice := range secrecyNotices {
			if r.Marks.Has(notice.mark) {
				tallies[i].add(g, r.Key)
			}
		}
	})
	for i, notice := range secrecyNotices {
		// An export that is imported again as it is has ****** for every secret, and misleads nobody.
		harmless := notice.mark == typedMask && !writes && !t.Options.DryRun
		if !harmless {
			t.warnOf(tallies[i], notice.code, notice.text)
		}
	}
}

// countGuesses counts the secrets in a preview of config files that may or may not change. It treats right and wrong guesses alike.
func (t *Table) countGuesses() {
	var guesses tally
	t.each(func(g *Group, r *Row) {
		if r.Outcome == Updated && r.Marks.Has(onlyGuess) {
			guesses.add(g, r.Key)
		}
	})
	t.NotCompared = guesses.count
	t.warnOf(guesses, "secrets_not_compared.apart",
		"secrets are not compared, because that needs the reveal grant ({count}, the first being {first}); applying the preview sets them")
}

// SecrecyNotes says why an edit's row is a secret, or public, where its author may not expect it.
func (r *Row) SecrecyNotes() []model.Message {
	switch {
	case r.Marks.Has(overruledByPattern):
		return []model.Message{model.Say("stays_secret.pattern", "it stays a secret, because its key fits import.secretKeys")}
	case r.Marks.Has(overruledForWantOfReveal):
		return []model.Message{model.Say("stays_secret.grant", "it stays a secret, because making one public needs the reveal grant")}
	case r.Marks.Has(secretByLayer):
		return []model.Message{model.Say("is_secret.layer", "it is made a secret, because it is one in a lower layer")}
	case r.Marks.Has(secretByName):
		return []model.Message{model.Say("is_secret.name", "it is made a secret, because it is named like a credential")}
	case r.Marks.Has(secretByValue):
		return []model.Message{model.Say("is_secret.value", "it is made a secret, because it holds a password or a private key")}
	}
	return nil
}

// SameCount counts the updates that will change nothing.
func (t *Table) SameCount() (same int) {
	t.each(func(_ *Group, r *Row) {
		if r.Outcome == Updated && r.Marks.Has(Same) {
			same++
		}
	})
	return same
}
