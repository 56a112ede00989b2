package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// MaxApprovals bounds what a rule may ask for.
const MaxApprovals = 5

// ProtectRule is an entry of the protect setting.
type ProtectRule struct {
	App string `yaml:"app"`
	Env string `yaml:"env"`
	// Approvals is 1 if it is left out.
	Approvals *int `yaml:"approvals"`
}

// Protection is the protect setting. The zero value protects nothing.
type Protection []ProtectRule

// Validate lists what is wrong with the rules.
func (rules Protection) Validate() (faults error) {
	for i, r := range rules {
		if strings.TrimSpace(r.App) == "" || strings.TrimSpace(r.Env) == "" {
			faults = errors.Join(faults, fmt.Errorf(`protect[%d] needs app and env; write "*" for any`, i))
		}
		// A rule that can fit no name would look like protection, and give none.
		if strings.ContainsAny(r.App+r.Env, ",/?[") {
			faults = errors.Join(faults, fmt.Errorf("protect[%d] takes one app and one env, in which only * is special; "+
				"write a rule for each", i))
		}
		if n := r.approvals(); n < 1 || n > MaxApprovals {
			faults = errors.Join(faults, fmt.Errorf("protect[%d].approvals must be from 1 to %d", i, MaxApprovals))
		}
	}
	return faults
}

// Needs returns how many approvals a change to a namespace needs, which is 0 if it reaches no app and env that is protected.
func (rules Protection) Needs(reach layers.Reach) (approvals int) {
	for _, r := range rules {
		if reach.Meets(r.pattern()) {
			approvals = max(approvals, r.approvals())
		}
	}
	return approvals
}

// Cover reports whether a rule is about what an app receives in an env.
func (rules Protection) Cover(name model.Name) bool {
	return slices.ContainsFunc(rules, func(r ProtectRule) bool { return layers.Covers(r.pattern(), name) })
}

func (r ProtectRule) pattern() model.Name {
	return model.Name{App: model.Canonical(r.App), Env: model.Canonical(r.Env)}
}

func (r ProtectRule) approvals() int {
	if r.Approvals == nil {
		return 1
	}
	return *r.Approvals
}

// Loosened lists the earlier rules that no rule now covers with as many approvals.
func (rules Protection) Loosened(earlier Protection) (loosened []string) {
	for _, old := range earlier {
		needs := 0
		for _, r := range rules {
			if layers.Covers(r.pattern(), old.pattern()) {
				needs = max(needs, r.approvals())
			}
		}
		if needs < old.approvals() {
			loosened = append(loosened, fmt.Sprintf("%s from %d to %d approvals", old.pattern(), old.approvals(), needs))
		}
	}
	return loosened
}
