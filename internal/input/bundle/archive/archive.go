package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// The limits of an archive.
const (
	MaxFiles     = 10_000
	MaxDepth     = 16
	MaxPathBytes = 1024
	// MaxBytes bounds all the files that are read, together.
	MaxBytes = 64 << 20
	// MaxFileBytes bounds one file in a zip.
	MaxFileBytes = 16 << 20

	// maxDirectoryBytes bounds the zip's list of entries, which archive/zip holds in memory.
	maxDirectoryBytes = 8 << 20
)

// TopComment is the comment of a zip whose paths start at the top, so that no folder in it only encloses the rest.
const TopComment = "sluice: a folder's contents"

// Archive is the files of one input.
type Archive struct {
	// Files are in the order of their paths.
	Files []File
	// Hidden are the links, and the files and folders whose names start with a dot. They are not in Files.
	Hidden []string
	// Single is true if the input is one file, and no zip.
	Single bool
}

// File is one file, which has not been read yet.
type File struct {
	// Path has forward slashes, and leaves out the folders that enclose the whole archive.
	Path string
	// FullPath keeps those folders.
	FullPath string

	size uint64
	open func() (io.ReadCloser, error)
}

// Name returns the last part of the file's path.
func (f File) Name() string { return f.Path[strings.LastIndex(f.Path, "/")+1:] }

// Folder returns the name of the folder that holds the file, even if it encloses the archive.
func (f File) Folder() string {
	if !strings.Contains(f.FullPath, "/") {
		return ""
	}
	return path.Base(path.Dir(f.FullPath))
}

// IsZip reports whether a file starts as a zip does.
func IsZip(content io.ReaderAt) bool {
	var magic [4]byte
	n, _ := content.ReadAt(magic[:], 0)
	start := string(magic[:n])
	return start == "PK\x03\x04" || start == "PK\x05\x06"
}

// Paths returns the paths of a zip's files, or none if it cannot be listed.
func Paths(content *io.SectionReader) (paths []string) {
	z, err := list(content)
	if err != nil {
		return nil
	}
	for _, entry := range z.File {
		if name := pathOf(entry); !isLitter(name) && !isFolder(entry) {
			paths = append(paths, name)
		}
	}
	return paths
}

// Open lists a zip. Anything else is an archive of one file, called fileName.
func Open(content *io.SectionReader, fileName string) (*Archive, error) {
	if !IsZip(content) {
		return single(content, fileName)
	}
	z, err := list(content)
	if err != nil {
		return nil, err
	}
	a := &Archive{}
	for _, entry := range z.File {
		if err := a.add(entry); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(a.Files, func(x, y File) int { return cmp.Compare(x.Path, y.Path) })
	for i := 1; i < len(a.Files); i++ {
		if name := a.Files[i].Path; name == a.Files[i-1].Path {
			return nil, model.RefuseInput("duplicate_file", "the zip holds two files of this name; make it again with one").At(name, 0)
		}
	}
	slices.Sort(a.Hidden)
	a.Hidden = slices.Compact(a.Hidden)
	if z.Comment != TopComment {
		dropEnclosingFolders(a.Files)
	}
	return a, nil
}

func single(content *io.SectionReader, fileName string) (*Archive, error) {
	if content.Size() > MaxBytes {
		return nil, model.RefuseInput("file_too_large",
			"the file is larger than the limit of {limit}; split it into several files", "limit", sheet.SizeText(MaxBytes))
	}
	name := fileName[strings.LastIndexAny(fileName, "/\\")+1:]
	open := func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(content, 0, content.Size())), nil
	}
	return &Archive{Single: true, Files: []File{{Path: name, FullPath: name, open: open}}}, nil
}

func (a *Archive) add(entry *zip.File) error {
	name := pathOf(entry)
	if isLitter(name) || isFolder(entry) {
		return nil
	}
	if len(name) > MaxPathBytes || strings.Count(name, "/") >= MaxDepth {
		return model.RefuseInput("path_too_deep",
			"a path in the zip has more than {parts} parts or {bytes} bytes; zip the folder that holds the files",
			"parts", MaxDepth, "bytes", MaxPathBytes)
	}
	if hidden, ok := hiddenPart(name); ok {
		a.Hidden = append(a.Hidden, hidden)
		return nil
	}
	if entry.Mode()&fs.ModeSymlink != 0 {
		a.Hidden = append(a.Hidden, name)
		return nil
	}
	if entry.Flags&1 != 0 {
		return model.RefuseInput("encrypted_zip", "the zip is password-protected; make it again without a password")
	}
	if len(a.Files) == MaxFiles {
		return tooManyFiles()
	}
	a.Files = append(a.Files, File{Path: name, FullPath: name, size: entry.UncompressedSize64, open: entry.Open})
	return nil
}

// CheckSize refuses files that unzip to too much. A format calls it with all that it will read, before it reads
// any. The stated sizes can be trusted: archive/zip fails a file that outgrows its own.
func CheckSize(files []File) error {
	var total uint64
	for _, f := range files {
		if f.size > MaxFileBytes {
			return sheet.Limits{UnzippedBytes: MaxFileBytes}.TooMuchText().At(f.Path, 0)
		}
		total += f.size
	}
	if total > MaxBytes {
		return sheet.Limits{UnzippedBytes: MaxBytes}.TooMuchText()
	}
	return nil
}

// Bytes returns the file's content.
func (f File) Bytes() ([]byte, error) {
	if err := CheckSize([]File{f}); err != nil {
		return nil, err
	}
	r, err := f.open()
	if err != nil {
		return nil, asDamage(err, f.Path)
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, asDamage(err, f.Path)
	}
	return data, nil
}

// asDamage blames the zip for a failure to read it, unless the disk or a limit is the cause.
func asDamage(err error, file string) error {
	var disk *fs.PathError
	var refusal *model.Refusal
	if errors.As(err, &refusal) || (errors.As(err, &disk) && disk.Op == "read") {
		return err
	}
	return model.RefuseInput("damaged_zip",
		"the zip is cut short, damaged or compressed in an unusual way; download or make it again").At(file, 0)
}

func tooManyFiles() error {
	return model.RefuseInput("too_many_files", "the zip holds more than {limit} files; leave out what is not configuration, or split it",
		"limit", MaxFiles)
}

func list(content *io.SectionReader) (*zip.Reader, error) {
	z, err := sheet.OpenZip(content, maxDirectoryBytes, tooManyFiles())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, asDamage(err, "")
	}
	return z, nil
}
