package bundle

import (
	"encoding/json"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice/sluice/internal/input/bundle/apollo"
	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/consul"
	"github.com/sluice/sluice/internal/input/bundle/nacos"
	"github.com/sluice/sluice/internal/input/bundle/spring"
)

// maxFirstItemBytes bounds how much of a single file is read to recognise it.
const maxFirstItemBytes = 1 << 20

// Recognise reports whether the file at path is a zip laid out for Spring, or an export of Apollo, Nacos or
// Consul. fileName is the name that its sender gave it. A single Spring file is not recognised.
func Recognise(path, fileName string) (format string, ok bool) {
	file, content, err := open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if archive.IsZip(content) {
		format = recogniseZip(content, fileName)
	} else {
		format = recogniseSingle(content, fileName)
	}
	return format, format != ""
}

// recogniseZip goes by names alone, so that a zip which is too large is still refused as what it is.
func recogniseZip(content *io.SectionReader, fileName string) string {
	paths := archive.Paths(content)
	switch {
	case isOfficeFile(paths):
		return ""
	case nacos.IsExport(paths, fileName):
		return Nacos
	case apollo.IsExport(paths):
		return Apollo
	case spring.IsFolder(paths):
		return Spring
	}
	return ""
}

func isOfficeFile(paths []string) bool {
	for _, path := range paths {
		switch path = strings.ToLower(path); path {
		case "[content_types].xml", "xl/workbook.xml", "mimetype", "meta-inf/manifest.xml":
			return true
		}
		if strings.HasSuffix(path, ".iwa") { // Apple Numbers
			return true
		}
	}
	return false
}

func recogniseSingle(content *io.SectionReader, fileName string) string {
	item := firstItem(content)
	switch {
	case consul.IsItem(item):
		return Consul
	case apollo.IsItem(item), apollo.IsNamespaceFile(fileName):
		return Apollo
	}
	return ""
}

// firstItem returns the object that a JSON array starts with, or nil.
func firstItem(content *io.SectionReader) (item map[string]json.RawMessage) {
	start := io.NewSectionReader(content, 0, maxFirstItemBytes)
	decoder := json.NewDecoder(transform.NewReader(start, unicode.BOMOverride(transform.Nop)))
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return nil
	}
	if err := decoder.Decode(&item); err != nil {
		return nil
	}
	return item
}
