package history

import (
	"slices"
)

func (c *checker) checkReads() {
	for _, r := range slices.Concat(c.Reads, c.Caches) {
		switch digests := c.digests[r.Namespace]; {
		case r.Revision >= int64(len(digests)):
			c.fail(Whole, "%s saw %s@%d, which was never published", r.By, r.Namespace, r.Revision)
		case digests[r.Revision] != r.Digest:
			c.fail(Whole, "%s saw %s@%d with other items than the model's", r.By, r.Namespace, r.Revision)
		case r.Revision < r.Since:
			c.fail(Fresh, "%s saw %s@%d after @%d was published", r.By, r.Namespace, r.Revision, r.Since)
		}
	}
	for _, r := range c.Caches {
		if latest := int64(len(c.Revisions[r.Namespace])); r.Revision < latest {
			c.fail(Told, "%s stopped at %s@%d of %d", r.By, r.Namespace, r.Revision, latest)
		}
	}
}

func (c *checker) checkLayeredReads() {
	for _, r := range slices.Concat(c.LayeredReads, c.LayeredCaches) {
		c.checkLayers(r)
	}
	for _, r := range c.LayeredCaches {
		if len(r.Layers) == 0 {
			c.fail(Told, "%s has no layers", r.By)
		}
		for _, layer := range r.Layers {
			if ns := layer.App + "/" + layer.Env; layer.Revision < int64(len(c.Revisions[ns])) {
				c.fail(Told, "%s stopped at %s@%d of %d", r.By, ns, layer.Revision, len(c.Revisions[ns]))
			}
		}
	}
}

func (c *checker) checkLayers(r LayeredRead) {
	merged, at := Items{}, map[string]int64{}
	for _, layer := range r.Layers {
		ns := layer.App + "/" + layer.Env
		if layer.Revision >= int64(len(c.states[ns])) {
			c.fail(Whole, "%s saw %s@%d, which was never published", r.By, ns, layer.Revision)
			return
		}
		if layer.Revision < r.Since[ns] {
			c.fail(Fresh, "%s saw the layer %s@%d after @%d was published", r.By, ns, layer.Revision, r.Since[ns])
		}
		at[ns] = layer.Revision
		merged.lay(c.overlaid(ns, layer.Revision, r.Rollouts))
	}
	switch {
	case merged.Digest() == r.Digest:
	case r.Rollouts != nil:
		c.fail(Gradual, "%s saw the layers %v and the rollouts %v with other items than the model's", r.By, at, r.Rollouts)
	default:
		c.fail(Whole, "%s saw the layers %v with other items than the model's", r.By, at)
	}
	c.checkStack(r, at)
	c.checkHeld(r, at)
	c.checkHalves(Fresh, r.By, at, at)
}

func (c *checker) checkExports() {
	for _, e := range c.Exports {
		switch {
		case e.Rows != e.Claimed:
			c.fail(Complete, "export %s claims %d rows and holds %d", e.Name, e.Claimed, e.Rows)
		case e.Truncated && e.Rows != e.MaxRows, e.MaxRows > 0 && e.Rows > e.MaxRows:
			c.fail(Complete, "export %s was to be cut at %d rows, and holds %d", e.Name, e.MaxRows, e.Rows)
		case !e.Truncated:
			c.checkSnapshot(e)
		}
	}
}

// checkSnapshot checks that an export is the whole store at one moment. A file has no
// revision numbers, and a rollback repeats a state, so each namespace fits a span of them.
func (c *checker) checkSnapshot(e Export) {
	first, last := map[string]int64{}, map[string]int64{}
	for ns, digests := range c.digests {
		first[ns] = -1
		for revision := e.Since[ns]; revision < int64(len(digests)); revision++ {
			if digests[revision] == e.Digests[ns] {
				last[ns] = revision
				if first[ns] < 0 {
					first[ns] = revision
				}
			}
		}
		if first[ns] < 0 {
			c.fail(Complete, "export %s holds none of the revisions of %s from @%d on", e.Name, ns, e.Since[ns])
			return
		}
	}
	c.checkHalves(Whole, "export "+e.Name, first, last)
}

// checkHalves checks that a sight of some namespaces, each at a revision from first to last, has all of each import or none.
func (c *checker) checkHalves(g Guarantee, sight string, first, last map[string]int64) {
	for _, m := range c.imports {
		if len(m.revisions) < 2 {
			continue
		}
		var seen, missed string
		for ns, revision := range m.revisions {
			if latest, inSight := last[ns]; inSight && revision <= first[ns] {
				seen = ns
			} else if inSight && revision > latest {
				missed = ns
			}
		}
		if seen != "" && missed != "" {
			c.fail(g, "%s shows %s in %s, but not in %s", sight, m, seen, missed)
		}
	}
}
