package api

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// ETags are made of revisions, never of values, so they tell nothing about a secret.

// noLayers is the ETag of layers of which none exists.
const noLayers = `"none"`

// revisions has one for each layer that was asked for, and 0 for a layer that does not exist.
type revisions []int64

func revisionsOf(layers []model.Namespace) revisions {
	all := make(revisions, len(layers))
	for i, ns := range layers {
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

// parseLayersTag returns nil unless header is one ETag of that many layers.
func parseLayersTag(header string, layers int) revisions {
	tag, have := strong(header), make(revisions, layers)
	if tag == noLayers {
		return have
	}
	parts := strings.SplitN(strings.Trim(tag, `"`), ".", layers)
	for i, part := range parts {
		revision, _ := strconv.ParseUint(part, 10, 63) // a part that is no number fails the comparison below
		have[i] = int64(revision)
	}
	if have.tag() != tag {
		return nil
	}
	return have
}

func (r revisions) equal(layers []model.Namespace) bool {
	return slices.EqualFunc(r, layers, func(revision int64, ns model.Namespace) bool { return revision == ns.Revision })
}

// ahead reports whether any revision is later than its layer's.
func (r revisions) ahead(layers []model.Namespace) bool {
	for i, revision := range r {
		if revision > layers[i].Revision {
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
