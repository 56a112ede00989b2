package input

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/input/xlsx"
	"github.com/sluice/sluice/internal/model"
)

// ReadFile calls each for every data row of the file at path. The change is reused
// between calls; its strings and its faults may be kept.
//
// each may be called before a refusal is known, so the caller discards the changes
// on any error. The error is a *model.Refusal, or one from each or ctx as it was, or
// else an I/O failure that is worth retrying.
func ReadFile(ctx context.Context, path string, opts sheet.Options, each func(*model.Change) error) (warnings []model.Message, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := sheet.NewReading(opts, each)
	err = withFile(path, func(content *io.SectionReader) error { return readAnyFormat(ctx, content, r) })
	return r.Warnings, err
}

func withFile(path string, read func(content *io.SectionReader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return read(io.NewSectionReader(file, 0, info.Size()))
}

func readAnyFormat(ctx context.Context, file *io.SectionReader, r *sheet.Reading) error {
	if file.Size() > r.Limits.FileBytes {
		return model.RefuseInput("file_too_large", "the file is larger than the limit of {limit}; split it into several files",
			"limit", sheet.SizeText(r.Limits.FileBytes))
	}
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 4))
	if err != nil {
		return err
	}
	read := text.Read
	if magic := string(start); magic == "PK\x03\x04" || magic == "PK\x05\x06" { // a zip, or an empty one
		read = xlsx.Read
	}
	err = read(ctx, file, r)
	if unrecognised, ok := errors.AsType[sheet.UnrecognisedError](err); ok {
		return nameFormat(file, unrecognised.Refusal)
	}
	if err == nil && r.Rows == 0 {
		return model.RefuseInput("no_rows", "the file has a header and no rows; add the settings under the header")
	}
	return err
}
