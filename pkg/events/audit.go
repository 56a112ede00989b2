package events

import "time"

// AuditRecord says who did what. It never holds a value. A field that does not apply is empty.
type AuditRecord struct {
	Time      time.Time `json:"time"`
	Principal string    `json:"principal" doc:"Empty on a record of the settings"`
	Action    string    `json:"action" doc:"Such as change, approve, reveal or refusal. More may be added"`
	App       string    `json:"app"`
	Env       string    `json:"env"`
	Key       string    `json:"key"`
	Revision  int64     `json:"revision,omitempty"`
	Ref       string    `json:"ref,omitempty" doc:"The id of an import or an export task"`
	Detail    string    `json:"detail,omitempty"`
}
