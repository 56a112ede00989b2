package cli

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/spring"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/pkg/client"
)

// packFolder makes a folder the content of an upload. The same files always give the same bytes, so an
// idempotency key holds from one checkout to the next.
func packFolder(path string, upload *client.Upload) error {
	switch upload.Options.Format {
	case "":
		upload.Options.Format = "spring"
	case "spring", "apollo", "nacos":
	default:
		return usagef("%s is a folder, but --format %s is for one file; name the file, or leave the option out", path,
			upload.Options.Format)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer root.Close()

	var packed bytes.Buffer
	p := packer{root: root, zip: zip.NewWriter(&packed), isSpring: upload.Options.Format == "spring", room: sheet.MaxFileBytes}
	if p.isSpring {
		_ = p.zip.SetComment(archive.TopComment) // it fails only for a long one
	}
	if err := errors.Join(fs.WalkDir(root.FS(), ".", p.visit), p.zip.Close()); err != nil {
		return cannotImport("cannot read the folder %s: %s", path, err)
	}
	upload.Name, upload.Content, upload.Size = filepath.Base(absolute)+".zip", &packed, int64(packed.Len())
	return nil
}

type packer struct {
	// root refuses to follow a link out of the folder.
	root *os.Root
	zip  *zip.Writer
	// isSpring is false for an unpacked export, in which a file of any type may be configuration.
	isSpring bool
	// room is how many more bytes may be read.
	room int64
}

// visit adds a file that is to be skipped by its name alone, so that the import's result can name it.
func (p *packer) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case entry.Name() == ".git" && entry.IsDir():
		return fs.SkipDir
	case entry.Name() == ".git", entry.IsDir():
		return nil
	}
	if p.isSpring && !spring.Reads(name) {
		_, err := p.zip.Create(name)
		return err
	}
	if info, err := p.root.Stat(name); err == nil && info.Mode().IsRegular() {
		return p.add(name)
	}
	if !p.isSpring {
		return fmt.Errorf("%s is not a file inside the folder; replace the link with a copy", name)
	}
	// Under its own name it would pass for an empty config file.
	_, err = p.zip.Create(name + " (a link that is not followed)")
	return err
}

func (p *packer) add(name string) error {
	file, err := p.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	entry, err := p.zip.Create(name)
	if err != nil {
		return err
	}
	size, err := io.Copy(entry, io.LimitReader(file, p.room+1))
	p.room -= size
	if p.room < 0 {
		return fmt.Errorf("its files hold more than %s; import a part of it", sheet.SizeText(sheet.MaxFileBytes))
	}
	return err
}
