package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"

	"github.com/caarlos0/env/v11"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/input/text"
)

// Load reads the file at path, if path is not empty, and then the variables in environ.
func Load(path string, environ []string) (Settings, error) {
	s := Defaults()
	if path != "" {
		if err := s.readFile(path); err != nil {
			return s, fmt.Errorf("settings file %s: %w", path, err)
		}
	}
	if err := env.ParseWithOptions(&s, env.Options{Prefix: "SLUICE_", Environment: env.ToMap(environ)}); err != nil {
		return s, fmt.Errorf("a SLUICE_* variable is wrong: %w", err)
	}
	return s, nil
}

var (
	unknownKey  = regexp.MustCompile(`field (\S+) not found in type \S+`)
	quotedValue = regexp.MustCompile(" `[^`]*`") // it may be the start of a token or a DSN
)

// DecodeYAML reads a file's one document into a struct, and refuses a key that it lacks. manual is the page that lists the keys.
func DecodeYAML(content []byte, into any, manual string) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		message := unknownKey.ReplaceAllString(err.Error(), `unknown key "$1"; `+manual+` lists the keys`)
		return errors.New(quotedValue.ReplaceAllString(message, ""))
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return errors.New("it holds more than one YAML document; remove the --- between them")
	}
	return nil
}

func (s *Settings) readFile(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := DecodeYAML(content, s, "docs/settings.md"); err != nil {
		return err
	}
	if err := refuseEmptySections(content); err != nil {
		return err
	}
	var located struct{ Rules []yaml.Node }
	if err := yaml.Unmarshal(content, &located); err != nil {
		return err
	}
	for i := range min(len(s.Rules), len(located.Rules)) {
		s.Rules[i].Location = fmt.Sprintf("%s:%d", path, located.Rules[i].Line)
	}
	return nil
}

// refuseEmptySections refuses a heading with nothing under it, which is how a file looks that was cut short.
func refuseEmptySections(content []byte) error {
	var sections map[string]any
	if err := yaml.Unmarshal(content, &sections); err != nil {
		return err
	}
	for field := range reflect.TypeFor[Settings]().Fields() {
		name, none := field.Tag.Get("yaml"), map[reflect.Kind]string{reflect.Slice: "[]", reflect.Struct: "{}"}[field.Type.Kind()]
		if section, present := sections[name]; present && section == nil && none != "" {
			return fmt.Errorf("%s has nothing under it, as if the file were cut short; fill it in, or write `%[1]s: %s` to mean none",
				name, none)
		}
	}
	return nil
}

// Validate lists every setting that a service could not run with.
func (s *Settings) Validate() error {
	faults := []error{s.Callbacks.Validate(), s.Secrets.validate(), s.SpringBus.validate(s.Kafka), s.Protect.Validate()}
	check := func(ok bool, message string) {
		if !ok {
			faults = append(faults, errors.New(message))
		}
	}
	s.Export.validate(check)
	s.Retention.validate(check)
	s.Rollouts.validate(check)
	hasKafka := len(s.Kafka.Brokers) > 0
	check(s.Embedded() || hasKafka, "SLUICE_MYSQL_DSN is set but SLUICE_KAFKA_BROKERS is not, so changes would never be announced; "+
		"set both, or neither for the embedded default")
	check(!s.Embedded() || !hasKafka,
		"SLUICE_KAFKA_BROKERS is set but SLUICE_MYSQL_DSN is not; set both, or neither for the embedded default")
	check((s.TLSCertFile == "") == (s.TLSKeyFile == ""), "set both tlsCertFile and tlsKeyFile, or neither")
	check(s.LogFormat == "" || s.LogFormat == "text" || s.LogFormat == "json", "logFormat must be text or json")
	check(s.ShutdownGrace > 0, "shutdownGrace must be above zero, such as 20s")
	check(s.MySQLConnections >= 4, "mysqlConnections must be at least 4")
	check(s.Limits.Waiting > 0 && s.Limits.Queued > 0, "limits.waiting and limits.queued must be at least 1")
	check(s.Limits.Watchers > 0, "limits.watchers must be at least 1")
	check(s.Reader.Memory >= 1<<20, "reader.memory must be at least 1MiB")
	check(s.Import.BatchRows >= 1 && s.Import.BatchRows <= 4000, "import.batchRows must be from 1 to 4000")
	check(s.Import.SendWindow >= 1 && s.Import.SendWindow <= 256, "import.sendWindow must be from 1 to 256")
	check(s.Import.LargeWorkers >= 1, "import.largeWorkers must be at least 1")
	check(s.Import.Memory >= 32<<20, "import.memory must be at least 32MiB")
	check(s.Applier.Writers >= 1, "applier.writers must be at least 1")
	check(s.Applier.RowsPerSecond >= 0, "applier.rowsPerSecond must not be negative; 0 is no limit")
	if name := s.Import.DefaultEncoding; name != "" {
		if err := text.CheckEncoding(name); err != nil {
			faults = append(faults, fmt.Errorf("import.defaultEncoding: %w", err))
		}
	}
	return errors.Join(faults...)
}
