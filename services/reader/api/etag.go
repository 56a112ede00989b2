package api

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// ETags are made of revisions, never of values, so they tell nothing about a secret.

// noLayers is the ETag of layers of which none exists.
const noLayers = `"none"`

// revisions has one for each layer that was asked for, and 0 for a layer that does not exist.
type revisions []int64

func revisionsOf(found []model.Namespace) revisions {
	all := make(revisions, len(found))
	for i, ns := range found {
		all[i] = ns.Revision
	}
	return all
}

func (r revisions) none() bool { return slices.Max(r) == 0 }

// tag returns an ETag such as "3.0.1.12".
func (r revisions) tag() string {
	if r.none() {
		return noLayers
	}
	parts := make([]string, len(r))
	for i, revision := range r {
		parts[i] = strconv.FormatInt(revision, 10)
	}
	return `"` + strings.Join(parts, ".") + `"`
}

// parseLayersTag returns nil unless header is one ETag of layers. For noLayers it returns a single 0.
func parseLayersTag(header string) (have revisions) {
	tag := strong(header)
	for _, part := range strings.SplitN(strings.Trim(tag, `"`), ".", (maxEnvs+1)*(layers.MaxIncludes+2)) {
		revision, _ := strconv.ParseUint(part, 10, 63) // a part that is no number fails the comparison below
		have = append(have, int64(revision))
	}
	if have.tag() != tag {
		return nil
	}
	return have
}

func (r revisions) equal(found []model.Namespace) bool {
	return slices.EqualFunc(r, found, func(revision int64, ns model.Namespace) bool { return revision == ns.Revision })
}

// ahead reports whether the revisions may be later than some layers': one of them is, or they are of other includes.
func (r revisions) ahead(found []model.Namespace) bool {
	if len(r) != len(found) {
		return r != nil && !r.none()
	}
	for i, revision := range r {
		if revision > found[i].Revision {
			return true
		}
	}
	return false
}

// namespaceTag differs between the masked and the revealed form of a revision.
func namespaceTag(revision int64, revealed bool) string {
	if revealed {
		return `"` + strconv.FormatInt(revision, 10) + `-revealed"`
	}
	return `"` + strconv.FormatInt(revision, 10) + `"`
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
