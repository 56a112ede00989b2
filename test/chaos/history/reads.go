package history

import "slices"

func (c *checker) checkReads() {
	for _, r := range slices.Concat(c.Reads, c.Caches) {
		switch digests := c.digests[r.Namespace]; {
		case r.Revision >= int64(len(digests)):
			c.fail(Whole, "%s saw %s@%d, which was never published", r.By, r.Namespace, r.Revision)
		case digests[r.Revision] != r.Digest:
			c.fail(Whole, "%s saw %s@%d with other items than the model's", r.By, r.Namespace, r.Revision)
		case r.Revision < r.Since:
			c.fail(AfterCommit, "%s saw %s@%d after @%d was published", r.By, r.Namespace, r.Revision, r.Since)
		}
	}
	for _, r := range c.Caches {
		if latest := int64(len(c.Revisions[r.Namespace])); r.Revision < latest {
			c.fail(Told, "%s stopped at %s@%d of %d", r.By, r.Namespace, r.Revision, latest)
		}
	}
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
	for _, m := range c.imports {
		var seen, missed string
		for ns, revision := range m.revisions {
			if revision <= first[ns] {
				seen = ns
			} else if revision > last[ns] {
				missed = ns
			}
		}
		if seen != "" && missed != "" {
			c.fail(Whole, "export %s shows %s in %s, but not in %s", e.Name, m, seen, missed)
		}
	}
}
