package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) importCommand() *cobra.Command {
	var upload client.Upload
	var file *os.File
	o := &upload.Options
	cmd := &cobra.Command{
		Use:   "import FILE|FOLDER",
		Short: "Import a spreadsheet, a config file or a folder of them (- is standard input)",
		Example: `  sluice import configs.xlsx --dry-run
  sluice import billing.csv --app billing --env prod --encoding gbk
  sluice import billing.yml --app billing --env prod
  sluice import config-repo --prune --dry-run --exit-code`,
		Args: takes(1),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := a.checkImportFlags(*o); err != nil {
				return err
			}
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() && args[0] != "-" {
				a.nameSet(cmd.Context(), args[0], o)
				return packFolder(args[0], &upload)
			}
			if file, upload.Size, err = openInput(args[0]); err != nil {
				return err
			}
			upload.Name, upload.Content = filepath.Base(file.Name()), file
			if args[0] == "-" && o.Format == "file" {
				return usagef("a whole file's key is its name, so it cannot come from standard input")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			if file != nil {
				defer file.Close()
			}
			return a.follow(ctx, c)(c.Import(ctx, upload))
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Partial, "partial", false, "publish the valid rows even if others fail")
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what would change; \"sluice apply\" then publishes it")
	flags.BoolVar(&o.Prune, "prune", false, "delete keys that the file lacks, in the namespaces that it names")
	flags.BoolVar(&o.Force, "force", false, "overwrite items that are newer than the row's version, empty secrets, or cut applications off")
	flags.StringVar(&o.OnExisting, "on-existing", "", onExistingHelp)
	flags.StringVar(&o.App, "app", "", "the app of a config file, or of rows that name none")
	flags.StringVar(&o.Env, "env", "", "the env of a config file, or of rows that name none")
	flags.StringVar(&o.Format, "format", "", "the format, if the file does not tell: "+strings.Join(input.Formats, ", "))
	flags.StringVar(&o.Profiles, "profiles", "", "the Spring profiles that end files' names, such as dev,prod")
	flags.StringVar(&o.Set, "set", "", "a folder's `name`, by which --prune knows what it held before (default: its Git remote and path)")
	flags.BoolVar(&a.exitCode, "exit-code", false, "with --dry-run, exit with 5 if the preview has changes")
	flags.StringVar(&o.Sheet, "sheet", "", "import only this sheet")
	flags.StringVar(&o.Encoding, "encoding", "", "a text file's encoding if not UTF-8: gbk, gb18030, big5, shift_jis, windows-1252, ...")
	flags.StringVar(&upload.IdempotencyKey, "idempotency-key", "", "a repeat with the same key returns the first import")
	return a.withRelease(a.withReason(cmd))
}

// nameSet gives a folder's import its default set, if it has one.
func (a *app) nameSet(ctx context.Context, folder string, o *events.ImportOptions) {
	if o.Set == "" {
		o.Set = gitSet(ctx, folder)
	}
	if o.Set == "" && o.Prune {
		fmt.Fprintln(a.err, "Warning: Git gives this folder no remote, so --prune cannot tell which files were deleted; name it with --set")
	}
}

func (a *app) checkImportFlags(o events.ImportOptions) error {
	if a.exitCode && !o.DryRun {
		return usagef("--exit-code reports on a preview; add --dry-run")
	}
	if err := input.CheckFormat(o.Format); err != nil {
		return usageError{err}
	}
	return checkOnExisting(o.OnExisting)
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
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, 0, unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		return file, 0, nil
	}
	return file, info.Size(), nil
}

func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return cannotImport("cannot read %s: %s; give the path of a spreadsheet, a config file or a folder", path, err)
}

func cannotImport(format string, args ...any) error {
	return &events.Error{Code: events.CodeInvalid, Details: []events.Detail{}, Message: fmt.Sprintf(format, args...)}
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
