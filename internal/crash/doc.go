// Package crash names the points at which fault tests kill a process.
//
// At does nothing unless the binary is built with the tag crashpoints. Then it
// ends the process, with no clean-up, at the point that SLUICE_CRASH_AT names, and
// freezes it the first time that it reaches the one that SLUICE_FREEZE_AT names.
package crash

// The crash points.
const (
	AfterAccept       = "after-accept"
	AfterTake         = "after-take"
	AfterPlan         = "after-plan"
	MidSend           = "mid-send"
	AfterStage        = "after-stage"
	AfterPublish      = "after-publish"
	AfterSmallPublish = "after-small-publish"
	AfterAck          = "after-ack"
	MidSweep          = "mid-sweep"
	MidExport         = "mid-export"
	MidRekey          = "mid-rekey"
)
