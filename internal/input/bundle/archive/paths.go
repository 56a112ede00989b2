package archive

import (
	"archive/zip"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/unicode/norm"
)

// The files that Nacos adds to an export. Though their names start with a dot, they are not hidden.
const (
	NacosMeta     = ".meta.yml"
	NacosMetadata = ".metadata.yml"
)

// pathOf returns an entry's path, relative and with forward slashes. A zip does not say what a name that is not
// UTF-8 is in; Chinese Windows writes GBK. Decoding comes first, as a GBK character may end in a backslash's byte.
func pathOf(entry *zip.File) string {
	name := entry.Name
	if !utf8.ValidString(name) {
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name) // it replaces what it cannot decode
	}
	name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))
	return norm.NFC.String(name[1:])
}

func isFolder(entry *zip.File) bool {
	endsInBackslash := strings.HasSuffix(entry.Name, `\`) && entry.UncompressedSize64 == 0
	return entry.Mode().IsDir() || endsInBackslash
}

// isLitter reports whether a file was put there by an operating system, and not by a person.
func isLitter(name string) bool {
	base := path.Base(name)
	return name == "" || strings.Contains("/"+name, "/__MACOSX/") || strings.HasPrefix(base, "._") ||
		slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, base)
}

// hiddenPart returns a path as far as its first part that starts with a dot.
func hiddenPart(name string) (hidden string, ok bool) {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if strings.HasPrefix(part, ".") && part != NacosMeta && part != NacosMetadata {
			return strings.Join(parts[:i+1], "/"), true
		}
	}
	return "", false
}

// dropEnclosingFolders shortens sorted paths by the folders that they all start with.
func dropEnclosingFolders(files []File) {
	if len(files) == 0 {
		return
	}
	first, last := files[0].Path, files[len(files)-1].Path
	enclosing := 0
	for i := 0; i < min(len(first), len(last)) && first[i] == last[i]; i++ {
		if first[i] == '/' {
			enclosing = i + 1
		}
	}
	for i := range files {
		files[i].Path = files[i].Path[enclosing:]
	}
}
