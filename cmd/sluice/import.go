package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) importCommand() *cobra.Command {
	var upload client.Upload
	var file *os.File
	o := &upload.Options
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Import an xlsx, CSV or TSV file (- is standard input)",
		Example: `  sluice import configs.xlsx --dry-run
  sluice import billing.csv --app billing --env prod --encoding gbk`,
		Args: takes(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if err = checkOnExisting(o.OnExisting); err == nil {
				file, upload.Size, err = openInput(args[0])
			}
			return err
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			defer file.Close()
			upload.Name = filepath.Base(file.Name())
			upload.Content = file
			return a.follow(ctx, c)(c.Import(ctx, upload))
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Partial, "partial", false, "publish the valid rows even if others fail")
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what would change; \"sluice apply\" then publishes it")
	flags.BoolVar(&o.Prune, "prune", false, "delete keys that the file lacks, in the namespaces that it names")
	flags.BoolVar(&o.Force, "force", false, "change items that are newer than the row's version")
	flags.StringVar(&o.OnExisting, "on-existing", "", onExistingHelp)
	flags.StringVar(&o.App, "app", "", "the app of rows that name none")
	flags.StringVar(&o.Env, "env", "", "the env of rows that name none")
	flags.StringVar(&o.Sheet, "sheet", "", "import only this sheet")
	flags.StringVar(&o.Encoding, "encoding", "", "a text file's encoding if not UTF-8: gbk, gb18030, big5, shift_jis, windows-1252, ...")
	flags.StringVar(&upload.IdempotencyKey, "idempotency-key", "", "a repeat with the same key returns the first import")
	return cmd
}

const onExistingHelp = "what to do with a key that exists and differs: overwrite (the default), skip or fail"

func checkOnExisting(choice string) error {
	if !slices.Contains([]string{"", events.OnExistingOverwrite, events.OnExistingSkip, events.OnExistingFail}, choice) {
		return usagef("--on-existing is %q; use overwrite, skip or fail", choice)
	}
	return nil
}

// openInput returns a file and its size, which is 0 for a pipe.
func openInput(path string) (*os.File, int64, error) {
	if path == "-" {
		return os.Stdin, 0, nil
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = errors.New("it is a folder")
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, 0, &events.Error{Code: events.CodeInvalid, Details: []events.Detail{},
			Message: fmt.Sprintf("cannot read %s: %s; give the path of an xlsx, CSV or TSV file", path, err)}
	}
	if !info.Mode().IsRegular() {
		return file, 0, nil
	}
	return file, info.Size(), nil
}

func (a *app) templateCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use: "template [FILE]", Short: "Write an empty workbook to fill in and import", Args: takes(0, 1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 1 {
				output = args[0]
			}
			if _, err := os.Stat(output); err == nil {
				return fmt.Errorf("%s exists and may have been filled in; remove it, or name another file with -o", output)
			}
			if err := writeFile(output, func(w io.Writer) error { return c.Template(ctx, w) }); err != nil {
				return err
			}
			return a.show(map[string]string{"file": output}, func() {
				a.say("Wrote %s. Fill it in, then run: %s", output, commandLine("import", output, "--dry-run"))
			})
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "sluice-template.xlsx", "the `file` to write")
	return cmd
}
