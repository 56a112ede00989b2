package batch

import (
	"fmt"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

func toV1(b *Batch) *batchV1 {
	stored := &batchV1{ID: idV1{b.ID.ImportID, b.ID.ImportSeq, b.ID.Number}, Following: b.Following}
	for _, g := range b.Groups {
		ns := g.Namespace
		rows := make([]rowV1, len(g.Rows))
		for i := range g.Rows {
			rows[i] = rowToV1(ns.Name, &g.Rows[i])
		}
		stored.Groups = append(stored.Groups, groupV1{namespaceV1{nameV1{ns.App, ns.Env}, ns.ID, ns.Revision}, rows})
	}
	return stored
}

func rowToV1(name model.Name, r *plan.Row) rowV1 {
	stored := rowV1{
		Key: r.Key, Value: r.Value, Description: r.Description, Sheet: r.Sheet, Line: r.Line, Order: r.Order,
		Given: uint16(r.Given), Outcome: uint8(r.Outcome), HotReload: r.HotReload, Secret: r.Secret, Delete: r.Delete, Hide: r.Hide,
		Version: r.Version, Replaces: r.Replaces, Same: r.Marks.Has(plan.Same), NewlySecret: r.Marks.Has(plan.NewlySecret),
		Copied: r.Marks.Has(plan.Copied), KeepsValue: r.Marks.Has(plan.KeepsValue), SecretKept: r.Marks.Has(plan.SecretKept),
		FormGiven: r.Marks.Has(plan.FormGiven), PositionGiven: r.Marks.Has(plan.PositionGiven), OfList: r.Marks.Has(plan.OfList),
		Form: uint8(r.Form),
	}
	if r.Extra == nil {
		return stored
	}
	stored.Extra = &extraV1{DependsOn: r.Extra.DependsOn, Position: string(r.Extra.Position), Faults: faultsToV1(r.Extra.Faults)}
	if r.Extra.AsWritten != nil {
		change := r.Change(name)
		raw := &rawV1{Sheet: r.Sheet, Number: int(r.Line), Faults: faultsToV1(change.Faults)}
		for field := range model.Field(cellsV1) {
			raw.Cells[field] = change.Text(field)
			raw.Has[field] = field <= model.FieldValue || change.Fields().Has(field)
		}
		stored.Value, stored.Extra.Raw = "", raw
	}
	return stored
}

func faultsToV1(faults []model.Fault) (stored []faultV1) {
	for _, f := range faults {
		stored = append(stored, faultV1{f.Field, f.Code, f.Message, f.Params})
	}
	return stored
}

func fromV1(stored *batchV1) (*Batch, error) {
	id := stored.ID
	b := &Batch{ID: model.BatchID{ImportID: id.ImportID, ImportSeq: id.ImportSeq, Number: id.Number}, Following: stored.Following}
	for _, g := range stored.Groups {
		rows := make([]plan.Row, len(g.Rows))
		for i := range g.Rows {
			if outcome := g.Rows[i].Outcome; outcome > uint8(plan.Failed) {
				return nil, fmt.Errorf("a row has the unknown outcome %d", outcome)
			}
			rows[i] = rowFromV1(&g.Rows[i])
		}
		name := model.Name{App: g.Namespace.Name.App, Env: g.Namespace.Name.Env}
		ns := model.Namespace{Name: name, ID: g.Namespace.ID, Revision: g.Namespace.Revision}
		b.Groups = append(b.Groups, plan.Group{Namespace: ns, Rows: rows})
	}
	return b, nil
}

func rowFromV1(r *rowV1) plan.Row {
	row := plan.Row{
		Key: r.Key, Value: r.Value, Description: r.Description, Sheet: r.Sheet, Line: r.Line, Order: r.Order,
		Given: model.Fields(r.Given), Outcome: plan.Outcome(r.Outcome), Form: model.Form(r.Form),
		HotReload: r.HotReload, Secret: r.Secret, Delete: r.Delete, Hide: r.Hide, Version: r.Version, Replaces: r.Replaces,
	}
	row.Marks.AddIf(r.Same, plan.Same)
	row.Marks.AddIf(r.NewlySecret, plan.NewlySecret)
	row.Marks.AddIf(r.Copied, plan.Copied)
	row.Marks.AddIf(r.KeepsValue, plan.KeepsValue)
	row.Marks.AddIf(r.SecretKept, plan.SecretKept)
	row.Marks.AddIf(r.FormGiven, plan.FormGiven)
	row.Marks.AddIf(r.PositionGiven, plan.PositionGiven)
	row.Marks.AddIf(r.OfList, plan.OfList)
	if r.Extra == nil {
		return row
	}
	row.Extra = &plan.Extra{DependsOn: r.Extra.DependsOn, Position: model.Position(r.Extra.Position), Faults: faultsFromV1(r.Extra.Faults)}
	if raw := r.Extra.Raw; raw != nil {
		var change model.Change
		for field := range model.Field(cellsV1) {
			if field <= model.FieldValue || raw.Has[field] {
				change.SetText(field, raw.Cells[field])
			}
		}
		row.Value, row.Given, row.Extra.DependsOn = change.Value.Value, change.Given(), change.DependsOn
		row.Extra.AsWritten = &plan.AsWritten{Name: change.Name, Spelling: change.Spelling, Faults: faultsFromV1(raw.Faults)}
	}
	return row
}

func faultsFromV1(stored []faultV1) (faults []model.Fault) {
	for _, f := range stored {
		faults = append(faults, model.Fault{Field: f.Field, Code: f.Code, Message: f.Message, Params: f.Pairs})
	}
	return faults
}
