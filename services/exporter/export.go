package exporter

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/source"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// job is one attempt to write a plan's file.
type job struct {
	*report.Plan
	sources source.Set
	// id is the task's, and is empty for a sync export.
	id string
	// limit and tooMany are those of the plan, unless the mode allows fewer rows.
	limit   int
	tooMany error
	written atomic.Int64
	viewer  *secret.Viewer
	// covered has the namespaces of the rows so far, in the task of a built-in report.
	covered map[model.Name]bool
	unseen  *report.Unseen
}

// newJob takes a plan that c has made.
func (c *Catalog) newJob(p *report.Plan, id string) *job {
	j := &job{Plan: p, sources: c.sources, id: id, viewer: secret.ViewerFor(p.Caller, p.Reveal), covered: map[model.Name]bool{}}
	j.limit, j.tooMany = p.Limit()
	j.unseen = p.Unseen()
	return j
}

// label marks the job's statements for whoever looks at the database.
func (j *job) label() string { return cmp.Or(j.id, modeSync) }

// file is a whole export in the spool folder.
type file struct {
	events.ExportedFile
	spool *os.File
}

func (f *file) content() io.Reader { return io.NewSectionReader(f.spool, 0, f.Bytes) }

func (f *file) discard() {
	_ = f.spool.Close()
	_ = os.Remove(f.spool.Name()) // for Windows, which keeps a file that is open
}

// export writes a job's file. The caller must discard it.
func (s *Service) export(ctx context.Context, j *job, mode string) (*file, error) {
	running, start := s.metrics.running.WithLabelValues(mode), time.Now()
	running.Inc()
	defer running.Dec()
	spool, err := os.CreateTemp(s.SpoolDir, "export-*")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // so that a crash leaves nothing behind
	f := &file{spool: spool, ExportedFile: events.ExportedFile{ContentType: table.MediaTypes[j.Format]}}
	name := j.Report.Code + j.Report.Now().Format("-20060102-150405")
	timedOut := model.Refuse(50401, "export_timeout",
		"the export took longer than {limit}; narrow its filters, index its query, or raise export.timeout",
		"limit", s.Export.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, s.Export.Timeout, timedOut)
	defer cancel()
	if err := s.fill(ctx, j, f); err != nil {
		f.discard()
		if errors.Is(context.Cause(ctx), timedOut) {
			return nil, timedOut
		}
		return nil, err
	}
	if f.Truncated {
		name += "-truncated"
	}
	f.FileName = name + "." + j.Format
	s.metrics.rows.WithLabelValues(j.Report.Code).Add(float64(f.Rows))
	s.metrics.seconds.WithLabelValues(j.Format).Observe(time.Since(start).Seconds())
	return f, nil
}

func (s *Service) fill(ctx context.Context, j *job, f *file) error {
	layout := j.Layout()
	layout.Fonts = s.fonts
	w, err := table.NewWriter(j.Format, f.spool, layout)
	if err != nil {
		return err
	}
	secrets := newSecretValues(j.Plan, j.viewer, s.Store.Keys())
	hasTurn := false
	defer func() {
		if hasTurn {
			s.pdfs.Release(1)
		}
	}()
	f.Truncated, err = j.sources.Read(ctx, j.label(), j.Plan, j.limit, func(page *table.Page) error {
		// The turn is taken at the first page, so that a slow query holds no other PDF up.
		if j.Format == events.FormatPDF && !hasTurn {
			if err := s.pdfs.Acquire(ctx, 1); err != nil {
				return err
			}
			hasTurn = true
		}
		j.unseen.Note(page)
		if err := s.cover(ctx, j, page); err != nil {
			return err
		}
		if err := secrets.rewrite(page); err != nil {
			return err
		}
		if err := w.Write(page); err != nil {
			return err
		}
		f.Rows += page.Rows()
		j.written.Store(int64(f.Rows))
		crash.At(crash.MidExport)
		return nil
	})
	if err != nil {
		return err
	}
	if f.Truncated && j.tooMany != nil {
		return j.tooMany
	}
	if err := w.Close(f.Truncated); err != nil {
		return err
	}
	if f.Bytes, err = f.spool.Seek(0, io.SeekCurrent); err != nil {
		return err
	}
	return s.Audit.Reveal(ctx, j.viewer, model.AuditRecord{Actor: j.Caller.Actor(), Ref: j.id, Detail: "export of " + j.Report.Code})
}
