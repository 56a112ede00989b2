package batch

// Encoding v1 is these structs in gob, compressed with zstd. gob matches fields by
// name and ignores those that it does not know, so a field may be added, but none may
// be renamed, retyped or given a new meaning, and no array may change its length.
// They use no type from another package, so nothing elsewhere can change them.

type batchV1 struct {
	ID        idV1
	Following int
	Groups    []groupV1
}

type idV1 struct {
	ImportID  string
	ImportSeq int64
	Number    int
}

type groupV1 struct {
	Namespace namespaceV1
	Rows      []rowV1
}

type namespaceV1 struct {
	Name         nameV1
	ID, Revision int64
}

type nameV1 struct{ App, Env string }

type rowV1 struct {
	Key, Value, Description string
	Sheet                   string
	Line, Order             int32
	// Given has a bit for each cell of rawV1, from the lowest.
	Given uint16
	// Outcome counts from 0: undecided, added, updated, deleted, pruned, unchanged, skipped, failed.
	Outcome                         uint8
	HotReload, Secret, Delete, Hide bool
	Version, Replaces               int64
	Extra                           *extraV1
	// Plans of format 1 lack these two.
	Same, NewlySecret bool
	// Those of format 2 lack these too.
	Copied, KeepsValue, SecretKept, FormGiven, PositionGiven, OfList bool
	// Form counts from 0: text, plain, variable, file, null, empty list, empty map.
	Form uint8
}

type extraV1 struct {
	DependsOn string
	Position  string
	Faults    []faultV1
	// Raw is a row that is not valid, as it was written. The row's own Value is then empty.
	Raw *rawV1
}

type faultV1 struct {
	Field, Code, Message string
	Pairs                []string
}

// cellsV1 counts app, env, key, value, description, hotReload, secret, action, dependsOn and version.
const cellsV1 = 10

type rawV1 struct {
	Sheet  string
	Number int
	Cells  [cellsV1]string
	Has    [cellsV1]bool
	Faults []faultV1
}

// indexV1 ends a stored plan, as JSON.
type indexV1 struct {
	// Offsets has where each piece starts, and where the last one ends.
	Offsets []int64 `json:"offsets"`
	Batches int     `json:"batches"`
	// Columns are those that the input had, as in rowV1's Given.
	Columns uint16 `json:"columns"`
}
