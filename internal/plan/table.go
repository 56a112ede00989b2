package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/pkg/events"
)

// MaxNamespaces is how many namespaces one import may name or depend on.
const MaxNamespaces = 10_000

var errTooManyNamespaces = model.RefuseInput("too_many_namespaces", "an import may name or depend on 10,000 namespaces "+
	"(pairs of app and env); split it, or check that the app and env columns are the right ones")

// Table holds the rows of one import. Call Add for each change, then Close, Bind and Compare.
type Table struct {
	Policy   policy.Policy
	Options  events.ImportOptions
	Operator *auth.Principal
	// Promotion says that the rows are another env's. Those whose key is stored as a secret are skipped.
	Promotion bool
	// ConfigFiles says that the rows come from config files. Those are kept in Git without their secrets, so pruning
	// spares secrets. They are also what render writes, so ****** is an ordinary value for a key that is no secret.
	ConfigFiles bool
	// Covers says which stored items the input stands for, if it is one config file. It is nil if that is all of them.
	Covers func(*model.Item) bool
	// Unpruned says why a namespace is not pruned, if it is not. It may be nil.
	Unpruned func(model.Name) Protection
	// AsOf has the namespaces that have changed since the rows were written, each with the revision that it had then.
	AsOf map[model.Name]int64
	// IgnoreVersions is for a held plan whose rows' versions were right. A person must see what has changed since.
	IgnoreVersions bool
	// Memory is charged for what the table holds, on its shelf too. Once it is spent, every step returns model.ErrNoMemory.
	Memory *model.Allowance
	// Shelf may be nil.
	Shelf *Shelf

	// Warnings, Denied, Linked and NotCompared are results.
	Warnings []model.Message
	// Denied is true if a row is outside the operator's grants, which fails the whole import.
	Denied bool
	// Linked is true if one row depends on another.
	Linked bool
	// NotCompared is that of model.Result.
	NotCompared int

	groups map[model.Name]*Group
	// needed are the namespaces that rows only depend on.
	needed map[model.Name]model.Namespace
	// pinned are the revisions that rows were made from.
	pinned map[model.Name]model.Namespace
	// strays are failed rows whose namespace is unreadable or not permitted.
	strays []Group
	// last is the group of the latest row. Its name has been checked.
	last      *Group
	extras    sharer
	rows      int32
	textBytes int
	// dependencies counts those that have been checked.
	dependencies int
	fields       model.Fields
	fromStore    bool
}

// Add validates a change by itself and keeps it as a row. It fails only when a limit is passed.
func (t *Table) Add(c *model.Change) error {
	t.rows++
	t.textBytes += c.TextBytes()
	if t.rows > model.MaxRows || t.textBytes > model.MaxTextBytes {
		return model.RefuseInput("too_many_rows.import", "an import may hold 1,000,000 rows and 1 GiB of text; split it")
	}
	t.fields |= c.Fields()

	row := newRow(c, t.rows)
	name, placed := t.place(&row, c)
	row.checkContent(c.Spelling.Unreadable)
	if len(c.Faults) > 0 {
		// What the change seems to say is not to be trusted, so only the input's reasons are given.
		if row.Extra != nil {
			row.Extra.Faults = nil
		}
		row.addFaults(c.Faults...)
	}
	if row.Outcome == Failed {
		row.keepAsWritten(c, name)
	}
	if err := t.Memory.Take(rowCost + c.TextBytes() + t.extras.share(&row)); err != nil {
		return err
	}
	if !placed {
		return t.addStray(name, row)
	}
	if err := t.enter(name); err != nil {
		return err
	}
	if t.mayShelve(&row) {
		return t.Shelf.put(t.last, &row)
	}
	t.last.Rows = append(t.last.Rows, row)
	return nil
}

// AddNext is Add for a change that comes from the store, and so has no place in a file.
func (t *Table) AddNext(c *model.Change) error {
	c.Origin.Line, t.fromStore = int(t.rows)+1, true
	return t.Add(c)
}

// Pin says that a namespace's rows, if it has any, are right only for one revision of it. The caller checks the grant.
func (t *Table) Pin(ns model.Namespace) error {
	if t.pinned == nil {
		t.pinned = map[model.Name]model.Namespace{}
	}
	t.pinned[ns.Name] = ns
	return t.enter(ns.Name)
}

// Drop adds a namespace that the import's set held, and has no rows for now. The caller checks the grant.
func (t *Table) Drop(name model.Name) error {
	if err := t.enter(name); err != nil {
		return err
	}
	t.last.dropped = true
	return nil
}

// Pinned returns the namespaces that were given to Pin.
func (t *Table) Pinned() map[model.Name]model.Namespace { return t.pinned }

// place finds a change's namespace, and fails the row if that is not one where the operator may at least propose.
func (t *Table) place(row *Row, c *model.Change) (name model.Name, placed bool) {
	name.App = row.withDefault(model.FieldApp, c.Name.App, t.Options.App)
	env := t.Options.Env
	if c.OfList && strings.HasPrefix(c.Name.Env, model.Canonical(env)+".") { // a profile within a namespace of Nacos's
		env = c.Name.Env
	}
	name.Env = row.withDefault(model.FieldEnv, c.Name.Env, env)
	checked := t.last != nil && t.last.Namespace.Name == name
	if !checked {
		row.checkName(model.FieldApp, name.App)
		row.checkName(model.FieldEnv, name.Env)
	}
	if row.Outcome == Failed || slices.ContainsFunc(c.Faults, isInName) {
		return name, false
	}
	if !checked && !t.Operator.Can(auth.Propose, name.App, name.Env) {
		row.Fail(model.FieldApp.String(), "forbidden",
			fmt.Sprintf("%s may not write to %s; ask for a write grant, or remove the row", t.Operator.Name, name))
		t.Denied = true
		return name, false
	}
	return name, true
}

func isInName(f model.Fault) bool {
	return f.Field == model.FieldApp.String() || f.Field == model.FieldEnv.String()
}

// withDefault returns a row's canonical app or env, which the import's option may supply but not contradict.
func (r *Row) withDefault(field model.Field, own, option string) string {
	own, option = model.Canonical(own), model.Canonical(option)
	if own != "" && option != "" && own != option {
		r.Fail(field.String(), "option_conflict",
			fmt.Sprintf("the row's %s differs from --%[1]s %s; change the row, or leave the option out", field, option), "option", option)
	}
	return cmp.Or(own, option)
}

func (r *Row) keepAsWritten(c *model.Change, name model.Name) {
	r.Extra.AsWritten = &AsWritten{
		Name:     model.Name{App: cmp.Or(strings.TrimSpace(c.Name.App), name.App), Env: cmp.Or(strings.TrimSpace(c.Name.Env), name.Env)},
		Spelling: c.Spelling,
		Faults:   slices.Clone(c.Faults),
	}
}

func (t *Table) addStray(name model.Name, row Row) error {
	if len(t.strays) == 0 || t.strays[len(t.strays)-1].Namespace.Name != name {
		if err := t.Memory.Take(strayCost); err != nil {
			return err
		}
		t.strays = append(t.strays, Group{Namespace: model.Namespace{Name: name}})
	}
	g := &t.strays[len(t.strays)-1]
	g.Rows = append(g.Rows, row)
	return nil
}

// enter makes a namespace's group the last one.
func (t *Table) enter(name model.Name) error {
	if t.last != nil && t.last.Namespace.Name == name {
		return nil
	}
	if t.groups == nil {
		t.groups = map[model.Name]*Group{}
	}
	if t.groups[name] == nil {
		if len(t.groups) == MaxNamespaces {
			return errTooManyNamespaces
		}
		t.groups[name] = &Group{Namespace: model.Namespace{Name: name}}
	}
	t.last = t.groups[name]
	return nil
}
