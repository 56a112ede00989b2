package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// renderRetry is how long --watch waits before it tries again what has failed.
const renderRetry = 10 * time.Second

// renderer is one run of sluice render.
type renderer struct {
	*follower
	format, path, command string
	// file names the whole file to write, in place of the keys.
	file          string
	watch, nested bool
	// delivered is what the file held when the command last succeeded.
	delivered *bytes.Buffer
}

func (a *app) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "render APP ENV[,ENV...]", Short: "Write an app's configuration as a file, and keep it current", Args: takes(2),
		Long:    "Write an app's configuration, with its layers merged and its secrets revealed, as properties, YAML, JSON or an env file.",
		Example: `  sluice render billing prod -o app.properties --watch --exec 'systemctl reload billing'`,
	}
	flags := cmd.Flags()
	r := &renderer{follower: a.newFollower(flags)}
	flags.StringVar(&r.format, "format", "",
		"properties, yaml, json or env (default: as the file's name says, or with no file properties)")
	flags.StringVarP(&r.path, "output", "o", "", "the `file` to replace, in one step (default: standard output)")
	flags.BoolVar(&r.watch, "watch", false, "write the file again at each change, until interrupted")
	flags.StringVar(&r.command, "exec", "", "a shell `command` to run after each write")
	flags.BoolVar(&r.nested, "nested", false, "write YAML or JSON with the nesting and the types of the imported files")
	flags.StringVar(&r.file, "file", "", "write the whole file of this `name`, in place of the keys")
	cmd.MarkFlagsMutuallyExclusive("file", "format")
	cmd.MarkFlagsMutuallyExclusive("file", "nested")
	cmd.PreRunE = func(*cobra.Command, []string) error { return r.checkFlags() }
	cmd.RunE = a.withClient(r.run)
	return cmd
}

func (r *renderer) checkFlags() error {
	if r.json && r.path == "" {
		r.format = cmp.Or(r.format, "json")
	}
	if r.path != "" && r.format == "" && r.file == "" {
		byName, _ := flat.FormatOf(r.path)
		if r.format = string(byName); !slices.Contains(render.Formats, render.Format(byName)) {
			return usagef("the name %s fits no format that keys can be written in; give --format, or --file for a whole file", r.path)
		}
	}
	if r.nested {
		r.format = cmp.Or(r.format, "yaml")
	}
	r.format, r.withFiles = cmp.Or(r.format, "properties"), r.file != ""
	switch {
	case !slices.Contains(render.Formats, render.Format(r.format)):
		return usagef("--format must be properties, yaml, json or env")
	case r.nested && r.format != "yaml" && r.format != "json":
		return usagef("--nested is for YAML and JSON; give --format yaml or json")
	case r.path == "" && (r.watch || r.command != ""):
		return usagef("--watch and --exec need a file; name one with -o")
	}
	return nil
}

func (r *renderer) run(ctx context.Context, c *client.Client, args []string) error {
	if err := r.requireServer("--watch"); r.watch && err != nil {
		return err
	}
	r.follows = r.watch
	if err := r.load(ctx, c, args[0], args[1]); err != nil {
		return err
	}
	if r.path == "" {
		return r.render(r.out)
	}
	text, err := r.write()
	if err != nil {
		return err
	}
	if !r.watch {
		return r.tell(ctx, text)
	}
	go r.cache.Poll(ctx)
	r.keepCurrent(ctx, r.tell(ctx, text))
	return nil
}

// render writes the latest configuration, or the one whole file of it.
func (r *renderer) render(w io.Writer) error {
	items := r.items()
	switch {
	case r.nested:
		return render.WriteNested(w, render.Format(r.format), items)
	case r.file == "":
		if keys := render.OnlyForShells(items); r.format == "env" && keys.Count > 0 {
			r.warn(fmt.Errorf("no quoting of these values means the same to a shell, Node and python-dotenv, "+
				"so they are quoted for a shell: %s; for another reader, use `sluice run` or JSON", keys))
		}
		return render.Write(w, render.Format(r.format), items)
	}
	var others model.Sample
	for _, item := range items {
		if item.Form == events.FormFile && item.Key == r.file {
			_, err := io.WriteString(w, item.Value)
			return err
		} else if item.Form == events.FormFile {
			others.Add("%s", item.Key)
		}
	}
	return fmt.Errorf("no layer has the file %s; import it, or choose from those that there are: %s",
		r.file, cmp.Or(others.String(), "none"))
}

// keepCurrent delivers each change until ctx ends, and tries again after a failure. err is how the first delivery went.
func (r *renderer) keepCurrent(ctx context.Context, err error) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if err != nil {
			r.warn(fmt.Errorf("%w; trying again in %s", err, renderRetry))
			retry = time.After(renderRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		case <-retry:
		}
		var text *bytes.Buffer
		if text, err = r.write(); err == nil && text != nil {
			err = r.tell(ctx, text)
		}
	}
}

// write replaces the file and returns its text, or nil if that is what was last delivered.
func (r *renderer) write() (*bytes.Buffer, error) {
	text := &bytes.Buffer{}
	if err := r.render(text); err != nil {
		return nil, fmt.Errorf("%s is left as it was: %w", r.path, err)
	}
	if r.delivered != nil && bytes.Equal(text.Bytes(), r.delivered.Bytes()) {
		return nil, nil
	}
	r.delivered = nil
	return text, writeFile(r.path, func(w io.Writer) error {
		_, err := w.Write(text.Bytes())
		return err
	})
}

// tell runs the command, which is given nothing of the configuration.
func (r *renderer) tell(ctx context.Context, text *bytes.Buffer) error {
	fmt.Fprintf(r.err, "Wrote %s.\n", r.path)
	if r.command != "" {
		command := shellCommand(ctx, r.command)
		command.Stdout, command.Stderr = r.out, r.err
		if err := command.Run(); err != nil {
			return fmt.Errorf("the file was written, but --exec failed: %w", err)
		}
	}
	r.delivered = text
	return nil
}
