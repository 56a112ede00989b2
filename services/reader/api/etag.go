package api

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// ETags are made of revisions, never of values, so they tell nothing about a secret.

// noLayers is the ETag of layers of which none exists.
const noLayers = `"none"`

// version is what an instance has of some layers.
type version struct {
	// revisions has one for each layer that was asked for, and 0 for a layer that has not been published.
	revisions []int64
	// rollouts are the ids of those that it has in them, in order.
	rollouts []string
}

func versionOf(found []model.Namespace) *version {
	v := &version{revisions: make([]int64, len(found)), rollouts: model.RolloutsIn(found...)}
	for i, ns := range found {
		v.revisions[i] = ns.Revision
	}
	return v
}

func (v *version) none() bool { return slices.Max(v.revisions) == 0 && v.rollouts == nil }

// tag returns an ETag such as "3.0.1.12", in which a plus and an id follow for each rollout.
func (v *version) tag() string {
	if v.none() {
		return noLayers
	}
	parts := make([]string, len(v.revisions))
	for i, revision := range v.revisions {
		parts[i] = strconv.FormatInt(revision, 10)
	}
	return `"` + strings.Join(slices.Insert(slices.Clone(v.rollouts), 0, strings.Join(parts, ".")), "+") + `"`
}

// parseLayersTag returns nil unless header is one ETag of layers. For noLayers it returns a single revision of 0.
func parseLayersTag(header string) *version {
	tag := strong(header)
	if tag == "" {
		return nil
	}
	revisions, rollouts, _ := strings.Cut(strings.Trim(tag, `"`), "+")
	have := &version{rollouts: parseRollouts(rollouts, "+")}
	for _, part := range strings.SplitN(revisions, ".", (maxEnvs+1)*(layers.MaxIncludes+2)) {
		revision, _ := strconv.ParseUint(part, 10, 63) // a part that is no number fails the comparison below
		have.revisions = append(have.revisions, int64(revision))
	}
	if have.tag() != tag {
		return nil
	}
	return have
}

// parseRollouts returns the ids in a list, in order. It leaves out anything else.
func parseRollouts(list, separator string) (ids []string) {
	if list == "" {
		return nil
	}
	for _, text := range strings.SplitN(list, separator, model.MaxRollouts) {
		if id, err := uuid.Parse(strings.TrimSpace(text)); err == nil {
			ids = append(ids, id.String())
		}
	}
	slices.Sort(ids)
	return ids
}

func (v *version) equal(found []model.Namespace) bool {
	sameRevision := func(revision int64, ns model.Namespace) bool { return revision == ns.Revision }
	return slices.EqualFunc(v.revisions, found, sameRevision) && v.sameRollouts(found)
}

func (v *version) sameRollouts(found []model.Namespace) bool {
	return slices.Equal(v.rollouts, model.RolloutsIn(found...))
}

// ahead reports whether the version may be later than some layers': a revision is, or it is of other includes or rollouts.
func (v *version) ahead(found []model.Namespace) bool {
	if v == nil || v.none() {
		return false
	}
	if len(v.revisions) != len(found) || !v.sameRollouts(found) {
		return true
	}
	for i, revision := range v.revisions {
		if revision > found[i].Revision {
			return true
		}
	}
	return false
}

// namespaceTag differs between the masked and the revealed form of a revision.
func namespaceTag(ns model.Namespace, revealed bool) string {
	tag := strings.Join(slices.Insert(model.RolloutsIn(ns), 0, strconv.FormatInt(ns.Revision, 10)), "+")
	if revealed {
		tag += "-revealed"
	}
	return `"` + tag + `"`
}

// listsTag reports whether an If-None-Match header holds an ETag.
func listsTag(header, tag string) bool {
	for listed := range strings.SplitSeq(header, ",") {
		if strong(listed) == tag {
			return true
		}
	}
	return false
}

// strong undoes what a proxy does to an ETag when it compresses the answer.
func strong(tag string) string { return strings.TrimPrefix(strings.TrimSpace(tag), "W/") }
