package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/uuid"
	"gocloud.dev/blob"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/services/exporter"
)

func (in Installation) blobStore(ctx context.Context) []Finding {
	if in.Blobs == nil {
		return nil
	}
	return append(check(ctx, "blobs", func(ctx context.Context, n *notes) {
		if err := in.probeBlobs(ctx); err != nil {
			n.add(Problem, "Check SLUICE_BLOB_URL, the free space, and that Sluice may write, read, list and delete there.",
				"the blob store failed to %v", err)
		}
		if !in.Settings.Embedded() && in.Settings.BlobURL == "" {
			n.add(Warning, "Set it to a bucket or a volume that ingest and the exporter share.",
				"SLUICE_BLOB_URL is not set, so each process keeps files in its own data folder")
		}
		n.okIfEmpty("a file was written, read, listed and deleted")
	}), check(ctx, "spool", in.spool)...)
}

// probeBlobs writes, reads, lists and deletes one blob. Its key has no folder: one that doctor created might
// belong to a user other than the services', and they could not write to it.
func (in Installation) probeBlobs(ctx context.Context) (failure error) {
	key := "doctor-" + uuid.NewString()
	if err := in.Blobs.Put(ctx, key, func(w io.Writer) error { _, err := io.WriteString(w, key); return err }); err != nil {
		return fmt.Errorf("write: %w", err)
	}
	defer func() {
		if err := in.Blobs.Delete(ctx, key); err != nil && failure == nil {
			failure = fmt.Errorf("delete %s: %w", key, err)
		}
	}()
	if text, err := in.Blobs.ReadAll(ctx, key); err != nil {
		return fmt.Errorf("read: %w", err)
	} else if string(text) != key {
		return errors.New("return what was written")
	}
	if _, _, err := in.Blobs.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: blobs.Plans}); err != nil {
		return fmt.Errorf("list: %w", err)
	}
	return nil
}

func (in Installation) spool(_ context.Context, n *notes) {
	if in.Settings.Embedded() && in.Settings.SpoolDir == "" {
		return // it is in the data folder
	}
	file, err := os.CreateTemp(in.Settings.SpoolDir, "doctor-*")
	if errors.Is(err, os.ErrNotExist) && in.Settings.SpoolDir != "" {
		n.add(Warning, "A service makes it when it starts; check that it may.", "the spool folder %s does not exist", in.Settings.SpoolDir)
		return
	} else if err == nil {
		_, err = file.WriteString("doctor")
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		n.add(Problem, "Set SLUICE_SPOOL_DIR to a folder that Sluice may write to and that has room.",
			"the spool folder cannot be written: %v", err)
	}
	n.okIfEmpty("the folder can be written")
}

func (in Installation) exporter(ctx context.Context) []Finding {
	return append(check(ctx, "font", func(_ context.Context, n *notes) {
		names, err := exporter.CheckFonts(in.Settings.Export)
		if errors.Is(err, exporter.ErrNoChineseFont) {
			fault, fix, _ := strings.Cut(err.Error(), "; ")
			n.add(Warning, asAdvice(fix), "%s", fault)
		} else if err != nil {
			n.add(Problem, "Correct export.pdfFonts (SLUICE_PDF_FONTS), or unset it to use the system's font.", "%v", err)
		}
		n.okIfEmpty("PDF exports use %s", names)
	}), check(ctx, "reports", func(ctx context.Context, n *notes) {
		count, err := exporter.CheckReports(ctx, in.Settings.Export)
		if err != nil {
			n.add(Problem, "Correct the definitions that export.reports (SLUICE_REPORTS) names, or bring their source back.", "%v", err)
		}
		n.okIfEmpty("%d are defined and usable", count)
	})...)
}
