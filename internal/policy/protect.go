package policy

import (
	"errors"
	"fmt"
	"strings"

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

// Needs returns how many approvals a change to a namespace needs, which is 0 if it is not protected.
func (rules Protection) Needs(name model.Name) (approvals int) {
	for _, r := range rules {
		if fits(r.App, name.App, model.SharedApp) && fits(r.Env, name.Env, model.BaseEnv) {
			approvals = max(approvals, r.approvals())
		}
	}
	return approvals
}

func (r ProtectRule) approvals() int {
	if r.Approvals == nil {
		return 1
	}
	return *r.Approvals
}

// fits reports whether a name is one that a rule names, the shared one beneath
// it, or one of Apollo's above it: a cluster of an env, or a namespace of an app.
func fits(written, name, shared string) bool {
	named := model.Canonical(written)
	return name == shared || model.Match(named, name) || model.Match(named+".*", name)
}
