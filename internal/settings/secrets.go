package settings

import (
	"errors"
	"fmt"

	"github.com/sluice/sluice/internal/secret"
)

// Secrets names the master key. The embedded default keeps one in its data folder, unless Key is set.
type Secrets struct {
	Key string `yaml:"key" env:"SECRETS_KEY"`
	// OldKey is the master key that `sluice rekey` moves away from. A service tries it when Key does not fit.
	OldKey string `yaml:"oldKey" env:"SECRETS_OLD_KEY"`
}

func (s Secrets) validate() (faults error) {
	if s.OldKey != "" && s.Key == "" {
		return errors.New("secrets.oldKey is set but secrets.key is not; set the key to move to")
	}
	for _, setting := range [][2]string{{"secrets.key", s.Key}, {"secrets.oldKey", s.OldKey}} {
		if err := secret.CheckMaster(setting[1]); setting[1] != "" && err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s %w", setting[0], err))
		}
	}
	return faults
}
