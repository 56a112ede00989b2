package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/impact"
	"github.com/sluice/sluice/services/ingest/source"
)

// Edit is a change to one key. It is a small import of one row, whose author waits for the answer.
type Edit struct {
	Import   *model.Import
	Operator *auth.Principal
	Change   model.Change
	// OnceKey may be empty. If another edit has used it, this one does nothing, and returns an error.
	OnceKey []string
	// Check may refuse what is stored.
	Check func(stored model.Item) error
}

// Edited is what came of an edit.
type Edited struct {
	// Item is the key's newest version, or nil if the edit's import is to be published later.
	Item     *model.PublishedItem
	Warnings []model.Message
	Effects  []model.Effect
}

// Why an edit that is valid publishes nothing.
var (
	errUnchanged     = errors.New("the edit changes nothing")
	errNeedsApproval = errors.New("the edit needs approval")
	errNotNow        = errors.New("the edit has steps or a time")
	errRepeat        = errors.New("the edit has been made already")
	errNothingThere  = errors.New("the edit deletes a key that does not exist")
)

// editing is an edit under way. Its table and namespace are those of its latest plan.
type editing struct {
	Edit
	policy    policy.Policy
	includes  layers.Includes
	gate      policy.Gate
	table     *plan.Table
	namespace model.Namespace
	// beneath is plan.SecretBeneath, if the key is a secret in a lower layer.
	beneath plan.Marks
	// judged is true once its objections have been heeded, and forced is the warning if there were some.
	judged bool
	forced model.Message
}

// Edit publishes an edit at once, unless it needs approval, or has steps or a time. It never queues: if an earlier import
// goes first, it returns a *model.QueueError, has done nothing, and may be called again.
func (s *Service) Edit(ctx context.Context, edit Edit) (edited Edited, err error) {
	e := &editing{Edit: edit, policy: s.Policy()}
	if e.includes, err = s.Store.Includes(ctx); err != nil {
		return edited, err
	}
	e.gate = e.policy.Gate(e.Operator, []model.Namespace{{Name: e.Change.Name}}, e.includes)
	if len(e.gate.Barred) > 0 {
		return edited, Barred(e.Operator.Name, e.Change.Name)
	}
	if err := e.validate(); err != nil {
		return edited, err
	}
	if err := s.markOverrides(ctx, e.includes, e.table); err != nil {
		return edited, err
	}
	e.Import.Key, e.beneath = e.table.Only().Key, e.table.Only().Marks&plan.SecretBeneath
	err = s.publishEdit(ctx, e)
	if unjudged, ok := errors.AsType[*unjudgedError](err); ok {
		if err := s.heedEdit(ctx, e, unjudged.footprint); err != nil {
			return edited, err
		}
		err = s.publishEdit(ctx, e)
	}
	row := e.table.Only()
	if edited.Warnings = row.SecrecyNotes(); e.forced.Text != "" {
		edited.Warnings, e.table.Warnings = append(edited.Warnings, e.forced), append(e.table.Warnings, e.forced)
	}
	switch {
	case err == nil:
		edited.Item = &model.PublishedItem{Item: row.Item(e.namespace.Revision + 1), ImportID: e.Import.ID}
		edited.Effects = s.effectsOfEdit(ctx, e)
	case errors.Is(err, errUnchanged), errors.Is(err, errNothingThere):
		edited.Item, err = s.leaveUnchanged(ctx, e)
	case errors.Is(err, errNeedsApproval), errors.Is(err, errNotNow):
		return edited, s.holdEdit(ctx, e)
	}
	edited.Warnings = append(edited.Warnings, e.Import.Warnings()...)
	return edited, err
}

// leaveUnchanged returns the item that is already what an edit asks for.
func (s *Service) leaveUnchanged(ctx context.Context, e *editing) (*model.PublishedItem, error) {
	key := e.table.Only().Key
	switch isHotfix, err := s.overrideRollout(ctx, e); {
	case err != nil:
		return nil, err
	case !e.Change.Delete:
		return s.Store.Lookup(ctx, e.namespace, key)
	case isHotfix:
		return &model.PublishedItem{Item: model.Item{Key: key, Deleted: true}}, nil
	}
	return nil, model.NoSuchKey(e.Change.Name, key)
}

func (s *Service) publishEdit(ctx context.Context, e *editing) error {
	small := store.Small{Import: e.Import, OnceKey: e.OnceKey, Keys: e.table.Keys()}
	small.Plan = func(namespaces map[model.Name]model.Namespace, stored *store.Loaded) ([]model.Staged, error) {
		return e.plan(ctx, namespaces, stored)
	}
	_, err := s.Store.PublishSmall(ctx, []store.Small{small})
	// While Kafka is down no import takes its namespaces, so waiting behind someone else's would only lock people out.
	if first, ok := errors.AsType[*model.QueueError](err); ok && !first.Held && s.Bus.Ping(ctx) != nil {
		small.Overtakes = true
		_, err = s.Store.PublishSmall(ctx, []store.Small{small})
	}
	if err == nil && e.Import.Seq == 0 {
		return errRepeat
	}
	return err
}

func (s *Service) heedEdit(ctx context.Context, e *editing, f *impact.Footprint) error {
	command := "set"
	if e.Change.Delete {
		command = "delete"
	}
	refusal, warning, err := s.heed(ctx, f, e.Import.Options.Force, command)
	if refusal.Text != "" {
		return &model.Refusal{Code: events.CodeNeedsForce, Message: refusal}
	}
	e.judged, e.forced = true, warning
	return err
}

// effectsOfEdit returns none for a published edit that only reaches the app and env which it names, as most do.
func (s *Service) effectsOfEdit(ctx context.Context, e *editing) []model.Effect {
	effects, _ := s.Judge.Effects(ctx, e.table, e.includes) // the edit has been published, so a failure costs only these
	if len(effects) == 1 && slices.Equal(effects[0].Names, []model.Name{e.Change.Name}) {
		return nil
	}
	return effects
}

// validate makes a new table of the one change, by the same checks as a file's.
func (e *editing) validate() error {
	e.table = &plan.Table{Policy: e.policy, Options: e.Import.Options, Operator: e.Operator}
	if err := cmp.Or(e.table.Add(&e.Change), e.table.Close()); err != nil {
		return err
	}
	e.table.Only().Marks |= e.beneath
	return model.InvalidRequest(e.table.Only().Faults()...)
}

// plan is the edit's store.PlanFunc.
func (e *editing) plan(ctx context.Context, namespaces map[model.Name]model.Namespace, stored *store.Loaded) ([]model.Staged, error) {
	e.namespace = namespaces[e.Change.Name]
	current := stored.Item(e.namespace, e.table.Only().Key)
	if err := e.Check(current); err != nil {
		return nil, err
	}
	if e.Change.KeepsValue && !current.Live() {
		return nil, model.RefuseField("value", "value_needed", "is needed, because the key does not exist yet")
	}
	if err := e.validate(); err != nil {
		return nil, err
	}
	if err := compare(ctx, e.table, namespaces, stored); err != nil {
		return nil, err
	}
	if err := needJudged(e.table); err != nil && !e.judged {
		return nil, err
	}
	if err := judgeEdit(e.table.Only(), e.gate, e.Import.Options.Release); err != nil {
		return nil, err
	}
	e.Import.Result = model.Result{Counts: e.table.Counts(), Scoped: true}
	return e.table.Versions(), nil
}

// judgeEdit returns nil if an edit's compared row is to be published at once.
func judgeEdit(row *plan.Row, gate policy.Gate, release events.Release) error {
	switch {
	case row.Outcome == plan.Failed:
		return model.InvalidRequest(row.Faults()...)
	case row.Outcome.Writes() && !gate.Clear():
		return errNeedsApproval
	case row.Outcome.Writes() && release != (events.Release{}):
		return errNotNow
	case row.Outcome.Writes() && !row.Marks.Has(plan.Same):
		return nil
	case row.Delete:
		return errNothingThere
	}
	return errUnchanged
}

// holdEdit stores an edit's plan, which is also where the pipeline reads its row from, and records its import.
func (s *Service) holdEdit(ctx context.Context, e *editing) error {
	if err := s.CheckRoom(ctx, e.Operator); err != nil {
		return err
	}
	key, file, err := s.writePlan(ctx, e.Import, 0, e.table, nil)
	if err != nil {
		return err
	}
	e.Import.Input = source.Input(source.HeldEdit(key))
	if e.gate.Clear() {
		e.Import.Result, e.Import.Held = model.Result{}, &model.Held{Plan: key, Counts: e.table.Counts()}
		recorded, err := s.Accept(ctx, e.Import, e.OnceKey...)
		if err == nil && recorded.ID != e.Import.ID {
			return errRepeat
		}
		return err
	}
	proposed := store.Proposed{
		Result: resultOf(e.table), Batches: file.Batches, Members: []model.Member{{Namespace: e.namespace, Named: true}},
		Protected: []model.Namespace{e.namespace}, Needed: e.gate.Approvals,
	}
	if proposed.Effects, err = s.Judge.Effects(ctx, e.table, e.includes); err != nil {
		return err
	}
	proposed.Plan = key
	if err := s.Store.AcceptProposal(ctx, e.Import, proposed, e.OnceKey...); err != nil {
		return err
	}
	s.logAccepted(e.Import)
	return nil
}
