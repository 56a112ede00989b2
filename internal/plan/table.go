package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/pattern"
	"github.com/sluice/sluice/internal/rules"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// MaxNamespaces is how many namespaces one import may name or depend on.
const MaxNamespaces = 10_000

// maxText bounds the text in all rows. A workbook can repeat one long string many times.
const maxText = sheet.MaxUnzippedBytes

// Policy is what a site asks of every write.
type Policy struct {
	Rules rules.Set
	// SecretKeys are lower-case patterns for keys that are always secret.
	SecretKeys []string
}

func (p Policy) secret(key string) bool { return pattern.Any(p.SecretKeys, strings.ToLower(key)) }

// Table holds the rows of one import.
type Table struct {
	Policy   Policy
	Options  events.ImportOptions
	Operator *auth.Principal
	// KeepSecrets skips rows whose key is stored as a secret.
	KeepSecrets bool

	// Warnings, Denied and Linked are results.
	Warnings []string
	// Denied is true if a row is outside the operator's grants, which fails the whole import.
	Denied bool
	// Linked is true if one row depends on another.
	Linked bool

	groups  map[store.Name]*batch.Group
	needed  map[store.Name]store.Namespace // only depended on
	strays  []batch.Group                  // failed rows whose namespace is unreadable or not permitted
	last    *batch.Group
	rows    int32
	text    int64
	columns batch.Given

	lastFaults []batch.Fault
}

// Refuse returns an error that refuses an input as a whole.
func Refuse(code, format string, args ...any) error {
	return &sheet.Refusal{Problems: []sheet.Problem{{Code: code, Message: fmt.Sprintf(format, args...)}}}
}

// Add validates a row by itself and keeps it. It fails only when a limit is passed.
func (t *Table) Add(in *sheet.Row) error {
	for column, cell := range in.Cells {
		if t.text += int64(len(cell)); in.Has[column] {
			t.columns.Add(sheet.Column(column))
		}
	}
	if t.rows++; t.rows > sheet.MaxRows || t.text > maxText {
		return Refuse("too_many_rows", "an import may hold 1,000,000 rows and 1 GiB of text; split it")
	}
	row := batch.Row{Sheet: in.Sheet, Line: int32(in.Number), Order: t.rows}
	name := store.Name{App: t.name(&row, in, sheet.App, t.Options.App), Env: t.name(&row, in, sheet.Env, t.Options.Env)}
	known := t.last != nil && t.last.Namespace.Name == name
	if !known {
		checkName(&row, sheet.App, name.App)
		checkName(&row, sheet.Env, name.Env)
	}
	placed := row.Outcome != batch.Failed && !slices.ContainsFunc(in.Faults, func(f sheet.Fault) bool {
		return f.Field == sheet.App.String() || f.Field == sheet.Env.String()
	})
	if placed && !known && !t.Operator.Can(auth.Write, name.App, name.Env) {
		row.Fail(sheet.App.String(), "forbidden", fmt.Sprintf("%s may not write to %s; ask for a write grant, or remove the row", t.Operator.Name, name))
		placed, t.Denied = false, true
	}
	parseRow(&row, in)
	if len(in.Faults) > 0 {
		// What the cells seem to say is not to be trusted, so only the reader's reasons are given.
		row.Extra = nil
		for _, f := range in.Faults {
			row.Fail(f.Field, f.Code, f.Message)
		}
	}
	if t.Policy.secret(row.Key) {
		row.Secret, row.Hide = true, true
	}
	if row.Outcome == batch.Failed {
		raw := *in
		raw.Faults = slices.Clone(in.Faults)
		raw.Cells[sheet.App] = cmp.Or(strings.TrimSpace(raw.Cells[sheet.App]), name.App)
		raw.Cells[sheet.Env] = cmp.Or(strings.TrimSpace(raw.Cells[sheet.Env]), name.Env)
		row.Extra.Raw, row.Value = &raw, ""
		t.shareMessages(row.Extra.Faults)
	}
	if !placed {
		if len(t.strays) == 0 || t.strays[len(t.strays)-1].Namespace.Name != name {
			t.strays = append(t.strays, batch.Group{Namespace: store.Namespace{Name: name}})
		}
		g := &t.strays[len(t.strays)-1]
		g.Rows = append(g.Rows, row)
		return nil
	}
	if !known {
		if err := t.enter(name); err != nil {
			return err
		}
	}
	t.last.Rows = append(t.last.Rows, row)
	return nil
}

// shareMessages lets a row that fails as the one before it did use that row's text,
// because a wrong column fails a million rows in the same words.
func (t *Table) shareMessages(faults []batch.Fault) {
	for i := range min(len(faults), len(t.lastFaults)) {
		if last := t.lastFaults[i]; faults[i].Message == last.Message {
			faults[i].Message = last.Message
		}
	}
	t.lastFaults = faults
}

func (t *Table) name(row *batch.Row, in *sheet.Row, column sheet.Column, option string) string {
	cell, option := Canonical(in.Cells[column]), Canonical(option)
	if cell != "" && option != "" && cell != option {
		row.Fail(column.String(), "option_conflict",
			fmt.Sprintf("the row's %s differs from --%[1]s %s; change the row, or leave the option out", column, option), "option", option)
	}
	return cmp.Or(cell, option)
}

var errTooManyNamespaces = Refuse("too_many_namespaces", "an import may name or depend on 10,000 namespaces (pairs of app and env); split it, or check that the app and env columns are the right ones")

func (t *Table) enter(name store.Name) error {
	if t.groups == nil {
		t.groups = map[store.Name]*batch.Group{}
	}
	if t.last = t.groups[name]; t.last == nil {
		if len(t.groups) == MaxNamespaces {
			return errTooManyNamespaces
		}
		t.last = &batch.Group{Namespace: store.Namespace{Name: name}}
		t.groups[name] = t.last
	}
	return nil
}

// Close ends the input: it puts rows in key order, fails repeated keys, and notes
// the namespaces that rows depend on.
func (t *Table) Close() error {
	t.needed = map[store.Name]store.Namespace{}
	for name, g := range t.groups {
		sortRows(g.Rows)
		failDuplicates(g.Rows)
		for i := range g.Rows {
			for _, ref := range declared(name, &g.Rows[i]) {
				if t.groups[ref.Name] == nil && CheckName(sheet.App, ref.App) == nil && t.Operator.Can(auth.Read, ref.App, ref.Env) {
					t.needed[ref.Name] = store.Namespace{Name: ref.Name}
				}
			}
			if len(t.groups)+len(t.needed) > MaxNamespaces {
				return errTooManyNamespaces
			}
		}
	}
	return nil
}

func sortRows(rows []batch.Row) {
	slices.SortFunc(rows, func(a, b batch.Row) int {
		if c := strings.Compare(a.Key, b.Key); c != 0 {
			return c
		}
		return int(a.Order - b.Order)
	})
}

func failDuplicates(rows []batch.Row) {
	for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
		hide := rows[start].Hide
		for ; end < len(rows) && rows[end].Key == rows[start].Key; end++ {
			hide = hide || rows[end].Hide
		}
		if end-start == 1 || rows[start].Key == "" {
			continue
		}
		for i := start; i < end; i++ {
			other := &rows[start]
			if i == start {
				other = &rows[start+1]
			}
			where := "row " + strconv.Itoa(int(other.Line))
			if other.Sheet != rows[i].Sheet {
				where += fmt.Sprintf(" of sheet %q", other.Sheet)
			}
			rows[i].Hide = hide
			rows[i].Fail(sheet.Key.String(), "duplicate_key", "the key is also on "+where+"; keep one of them",
				"row", strconv.Itoa(int(other.Line)), "sheet", other.Sheet)
		}
	}
}

// Names returns the namespaces that rows name or depend on.
func (t *Table) Names() []store.Name {
	return slices.AppendSeq(slices.Collect(maps.Keys(t.groups)), maps.Keys(t.needed))
}

// Bind tells the table which revisions it is to be compared with, and returns them as members.
func (t *Table) Bind(namespaces map[store.Name]store.Namespace) ([]store.Member, error) {
	var members []store.Member
	for _, name := range t.Names() {
		ns, ok := namespaces[name]
		if !ok {
			return nil, Refuse("input_changed", "the grants or settings changed while the import waited; import it again")
		}
		g, named := t.groups[name]
		if named {
			g.Namespace = ns
		} else {
			t.needed[name] = ns
		}
		members = append(members, store.Member{Namespace: ns, Named: named})
	}
	return members, nil
}

// Scoped reports whether every row lies in one of the table's namespaces.
func (t *Table) Scoped() bool { return len(t.strays) == 0 }

// Counts returns the outcomes so far. Undecided rows count as not applied.
func (t *Table) Counts() (counts events.Counts) {
	t.each(func(_ *batch.Group, r *batch.Row) { r.Outcome.Count(&counts) })
	return counts
}

func (t *Table) sorted() []*batch.Group {
	return slices.SortedFunc(maps.Values(t.groups), func(a, b *batch.Group) int { return a.Namespace.Compare(b.Namespace.Name) })
}

// each visits the rows in order of namespace and key, and then the strays.
func (t *Table) each(visit func(*batch.Group, *batch.Row)) {
	groups := t.sorted()
	for i := range t.strays {
		groups = append(groups, &t.strays[i])
	}
	for _, g := range groups {
		for i := range g.Rows {
			visit(g, &g.Rows[i])
		}
	}
}
