package events

import "time"

// The formats of an export.
const (
	FormatXLSX = "xlsx"
	FormatCSV  = "csv"
	FormatPDF  = "pdf"
)

// The bounds of an export.
const (
	DefaultPageSize = 5_000
	MaxPageSize     = 50_000
	// DefaultMaxRows applies when a request states no MaxRows. If more rows match, the export fails.
	DefaultMaxRows = 100_000
	// MaxMaxRows is the largest MaxRows that a request may state. If more rows match than it states, the file is cut.
	MaxMaxRows = 1_000_000
	// AutoAsyncRows is the most rows for which POST /reports/export answers with the file, not a task, when Async is unset.
	AutoAsyncRows = 50_000
	// MaxSyncRows is the most rows for which it does so when Async is false.
	MaxSyncRows = 100_000
)

// CodeUnfit is the code of an export whose data the file cannot hold, such as a
// value too long for a cell. The message says what to change.
const CodeUnfit = 42201

// The headers of a response that is an exported file.
const (
	HeaderExportRows      = "X-Export-Rows"
	HeaderExportTruncated = "X-Export-Truncated"
)

// ExportRequest asks for a report as a file. It is also the data of an
// export-requested event. A fault in it is named by its path, such as
// "fields[2]", "filters.region" or "filters.dateRange.start".
type ExportRequest struct {
	ReportCode string   `json:"reportCode"`
	Format     string   `json:"format" enum:"xlsx,csv,pdf"`
	Fields     []string `json:"fields,omitempty" doc:"The columns, in order. Empty means the report's own"`
	// Filters holds, by filter name, a value, a list of values or a DateRange.
	Filters  map[string]any `json:"filters,omitempty" doc:"By filter name: a value, a list of values, or {start, end}"`
	Sort     *Sort          `json:"sort,omitempty"`
	PageSize int            `json:"pageSize,omitempty" doc:"Rows read and looked up at a time: 5,000, and at most 50,000"`

	MaxRows int   `json:"maxRows,omitempty" doc:"Cut the file here; at most 1,000,000. Without it, more than 100,000 rows is an error"`
	Async   *bool `json:"async,omitempty" doc:"true forces a task and false forces the file. Without it, the row count decides"`

	Reveal      bool   `json:"reveal,omitempty" doc:"Leave masked fields and secrets unmasked; needs the reveal grant"`
	Language    string `json:"language,omitempty" enum:"en,zh" doc:"The language of the column titles; en by default"`
	CallbackURL string `json:"callbackUrl,omitempty" doc:"Receives the completion event. It makes the export a task"`
}

// Sort orders an export by one field.
type Sort struct {
	Field string `json:"field"`
	Order string `json:"order,omitempty" enum:"asc,desc"`
}

// DateRange is the value of a FilterDateRange: days written as 2025-01-31, in the
// report's time zone, both included. Either may be empty.
type DateRange struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// Task is an export that runs in the background. Without its DownloadURL it is
// also the data of an export-completed event.
type Task struct {
	TaskID     string `json:"taskId"`
	ReportCode string `json:"reportCode"`
	Format     string `json:"format"`
	Operator   string `json:"operator"`
	Status     Status `json:"status" enum:"PENDING,RUNNING,SUCCESS,FAILED,CANCELLED"`
	Progress   int    `json:"progress"`
	Rows       int    `json:"rows" doc:"The rows written so far"`
	Truncated  bool   `json:"truncated" doc:"More rows matched than maxRows"`
	Attempts   int    `json:"attempts"`
	FileName   string `json:"fileName,omitempty"`
	Bytes      int64  `json:"bytes,omitempty"`
	// DownloadURL needs no token, and works until DownloadExpiresAt.
	DownloadURL       string     `json:"downloadUrl,omitempty" doc:"Signed, so it needs no token. Get the task again for a fresh one"`
	DownloadExpiresAt *time.Time `json:"downloadExpiresAt,omitempty"`
	ErrorMessage      string     `json:"errorMessage"`
	Request           *Request   `json:"request,omitempty"`
	CreatedAt         time.Time  `json:"createdAt"`
	FinishedAt        *time.Time `json:"finishedAt,omitempty"`

	Filters  *Filters `json:"filters,omitempty" doc:"By filter name. A long list is cut, and a filter on a masked field is ******"`
	Unmasked bool     `json:"unmasked,omitempty" doc:"The request had reveal"`
	Warning  string   `json:"warning,omitempty" doc:"Names the values of lists that matched no row"`

	ErrorCode string `json:"errorCode,omitempty" doc:"The code of errorMessage, whatever its language"`
}

// Filters are an export's filters by name: each a list of values, a Range, or Mask.
type Filters map[string]any

// Range is the value of a FilterTimeRange or a FilterNumberRange. Either end may be empty.
type Range = DateRange

// ExportedFile describes the file of a synchronous export. With ?encoding=base64
// it is the response, and holds the file.
type ExportedFile struct {
	FileName    string `json:"fileName"`
	ContentType string `json:"contentType"`
	Rows        int    `json:"rows"`
	Truncated   bool   `json:"truncated"`
	Bytes       int64  `json:"bytes"`
	Content     []byte `json:"content,omitempty"`
}

// Report describes a report as one caller may use it.
type Report struct {
	Code        string         `json:"code"`
	Title       string         `json:"title"`
	TitleZh     string         `json:"titleZh,omitempty"`
	Description string         `json:"description,omitempty"`
	TimeZone    string         `json:"timeZone"`
	Fields      []ReportField  `json:"fields"`
	Filters     []ReportFilter `json:"filters"`
	CanReveal   bool           `json:"canReveal" doc:"The report has something masked that the caller may ask to see"`
	MaxPDFRows  int            `json:"maxPdfRows"`
	BuiltIn     bool           `json:"builtIn,omitempty" doc:"The report is of Sluice's own data, and no definition file has it"`
}

// ReportField is a column of a report.
type ReportField struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	TitleZh  string `json:"titleZh,omitempty"`
	Type     string `json:"type" enum:"text,integer,decimal,float,boolean,date,datetime"`
	Sortable bool   `json:"sortable"`
	Masked   bool   `json:"masked" doc:"Shown in part or not at all, and not sortable, unless the request has reveal"`
	Optional bool   `json:"optional" doc:"Exported only when the request names it"`
}

// The types of a ReportFilter, and what each takes.
const (
	FilterEquals    = "equals"    // one value
	FilterList      = "list"      // one value or a list
	FilterEnum      = "enum"      // one or a list of Values
	FilterDateRange = "dateRange" // a DateRange

	FilterTimeRange   = "timeRange"   // a Range of RFC 3339 times, times of the report's zone, or ages; the end is not included
	FilterNumberRange = "numberRange" // a Range of numbers, both included
	FilterContains    = "contains"    // a text
)

// ReportFilter is a filter of a report.
type ReportFilter struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	TitleZh  string `json:"titleZh,omitempty"`
	Type     string `json:"type" enum:"equals,list,enum,dateRange,timeRange,numberRange,contains"`
	Field    string `json:"field"`
	Required bool   `json:"required"`
	Masked   bool   `json:"masked" doc:"Usable only when the request has reveal"`
	// Values are the choices of a FilterEnum, less those outside the caller's scope.
	Values []FilterValue `json:"values,omitempty"`
}

// FilterValue is one choice of a FilterEnum. A request sends Value.
type FilterValue struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
}
