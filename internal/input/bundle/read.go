package bundle

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/sluice/sluice/internal/input/bundle/apollo"
	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/consul"
	"github.com/sluice/sluice/internal/input/bundle/nacos"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/bundle/spring"
	"github.com/sluice/sluice/internal/model"
)

// The formats.
const (
	Spring = "spring"
	Apollo = "apollo"
	Nacos  = "nacos"
	Consul = "consul"
)

// Options says how to read a file.
type Options = reading.Options

var readers = map[string]func(context.Context, *archive.Archive, *reading.Reading) error{
	Spring: spring.Read,
	Apollo: apollo.Read,
	Nacos:  nacos.Read,
	Consul: consul.Read,
}

// Result is what Read found, besides the changes.
type Result struct {
	Warnings []model.Message
	// Protected is as in reading.Reading.
	Protected map[model.Name]bool
	// Single is true if the input is one file, and no zip.
	Single bool
}

// Read calls each for every key of the file at path. No change contradicts opts.App or opts.Env.
//
// each may be called before a refusal is known, so the caller discards the changes on any error. The
// error is a *model.Refusal, or one from each or ctx as it was, or else an I/O failure.
func Read(ctx context.Context, path string, opts Options, each func(*model.Change) error) (Result, error) {
	read, ok := readers[opts.Format]
	if !ok {
		return Result{}, fmt.Errorf("package bundle has no format %q", opts.Format)
	}
	file, content, err := open(path)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	files, err := archive.Open(content, opts.FileName)
	if err != nil {
		return Result{}, err
	}
	r := reading.New(opts, wording, each)
	defer r.Close()
	for _, hidden := range files.Hidden {
		r.Skip(reading.SkippedHidden, hidden)
	}
	if err = read(ctx, files, r); err == nil {
		err = r.Finish()
	}
	return Result{r.Warnings(), r.Protected, files.Single}, err
}

func open(path string) (*os.File, *io.SectionReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, io.NewSectionReader(file, 0, info.Size()), nil
}
