package model

// Field is one of the things that a change can state.
type Field uint8

// The fields. Those up to FieldValue are required. Stored plans hold these numbers, so a new field goes last.
const (
	FieldApp Field = iota
	FieldEnv
	FieldKey
	FieldValue
	FieldDescription
	FieldHotReload
	FieldSecret
	FieldAction
	FieldDependsOn
	FieldVersion
	NumFields
)

var fieldNames = [NumFields]string{
	"app", "env", "key", "value", "description", "hotReload", "secret", "action", "dependsOn", "version",
}

// String returns the field's name in the API.
func (f Field) String() string { return fieldNames[f] }

// Fields is a set of fields.
type Fields uint16

// Has reports whether the set holds a field.
func (s Fields) Has(f Field) bool { return s&(1<<f) != 0 }

// Add puts a field in the set.
func (s *Fields) Add(f Field) { *s |= 1 << f }

// AddIf puts a field in the set if a condition holds.
func (s *Fields) AddIf(condition bool, f Field) {
	if condition {
		s.Add(f)
	}
}
