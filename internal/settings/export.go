package settings

import (
	"net/url"
	"time"
	_ "time/tzdata" // a container may have no zone files
)

// Export tunes the exporter service. docs/exports.md describes each field.
type Export struct {
	// Reports names YAML files of report definitions, or folders of them.
	Reports []string `yaml:"reports" env:"REPORTS"`
	// Workers is how many tasks, and apart from them how many sync exports, one process runs at once.
	Workers int `yaml:"workers" env:"EXPORT_WORKERS"`
	// Timeout bounds one attempt at a file.
	Timeout     time.Duration `yaml:"timeout" env:"EXPORT_TIMEOUT"`
	URLLifetime time.Duration `yaml:"urlLifetime" env:"EXPORT_URL_LIFETIME"`
	// PublicURL starts every download URL. Without it, the request's own host does.
	PublicURL string `yaml:"publicUrl" env:"EXPORT_PUBLIC_URL"`
	// TimeZone is that of the built-in reports.
	TimeZone string   `yaml:"timeZone" env:"EXPORT_TIME_ZONE"`
	PDFFonts []string `yaml:"pdfFonts" env:"PDF_FONTS"`
}

func (e Export) validate(check func(ok bool, message string)) {
	check(e.Workers >= 1, "export.workers must be at least 1")
	check(e.Timeout > 0, "export.timeout must be above zero, such as 30m")
	check(e.URLLifetime >= time.Second, "export.urlLifetime must be at least 1s")
	u, err := url.Parse(e.PublicURL)
	validURL := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" &&
		u.User == nil && u.RawQuery == "" && u.Fragment == ""
	check(e.PublicURL == "" || validURL,
		"export.publicUrl must be an http or https URL with no user or query, such as https://sluice.example.com")
	_, err = time.LoadLocation(e.TimeZone)
	check(err == nil && e.TimeZone != "Local", "export.timeZone must be a name such as Asia/Shanghai or UTC")
}
