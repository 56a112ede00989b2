package history

import (
	"slices"

	"github.com/sluice/sluice/pkg/events"
)

func (c *checker) checkAudit() {
	type change struct {
		namespace, importID string
		revision            int64
	}
	changes, others := map[change]int{}, map[string][]events.AuditRecord{}
	for _, r := range c.Audit {
		if r.Action == "change" {
			changes[change{r.App + "/" + r.Env, r.Ref, r.Revision}]++
		} else {
			others[r.Action] = append(others[r.Action], r)
		}
	}
	for _, m := range c.imports {
		for ns, revision := range m.revisions {
			published := change{ns, m.ID, revision}
			if n := changes[published]; n != 1 {
				c.fail(Recorded, "%s@%d of %s has %d records of its change", ns, revision, m, n)
			}
			delete(changes, published)
		}
	}
	for never := range changes {
		c.fail(Recorded, "the log has %s@%d of import %s, which never published it", never.namespace, never.revision, never.importID)
	}
	c.checkOwed(others)
}

// checkOwed finds a record for each one that is owed. Reads of one revision share theirs, and nothing else does.
func (c *checker) checkOwed(byAction map[string][]events.AuditRecord) {
	excused := c.RefusalsGivenUp
	for _, owed := range c.Owed {
		records := byAction[owed.Action]
		at := slices.IndexFunc(records, func(r events.AuditRecord) bool { return fills(r, owed) })
		switch {
		case at >= 0 && owed.Action != "reveal":
			byAction[owed.Action] = slices.Delete(records, at, at+1)
		case at >= 0:
		case owed.Action == "refusal" && excused > 0:
			excused--
		default:
			c.fail(Recorded, "the log lacks %+v", owed)
		}
	}
}

func fills(r, owed events.AuditRecord) bool {
	return r.Principal == owed.Principal && r.Ref == owed.Ref && r.Key == owed.Key && r.Revision == owed.Revision &&
		(owed.App == "" || r.App == owed.App && r.Env == owed.Env)
}
