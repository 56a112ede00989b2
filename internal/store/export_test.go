package store

// What the tests need beyond the package's interface. They are outside it, since they cover the packages beneath it too.

const (
	VersionTable     = versionTable
	HeadsAtOnce      = headsAtOnce
	FirstPageRows    = firstPageRows
	MaxTail          = maxTail
	JumpWithoutClock = jumpWithoutClock
	RecoveredAtOnce  = recoveredAtOnce
)

var (
	Migrations  = migrations
	CheckSchema = (*Store).checkSchema
)
