package single

import (
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
)

// readWhole yields a file as one item.
func readWhole(file File, r *sheet.Reading, each func(*model.Change) error) error {
	switch {
	case !r.HasApp || !r.HasEnv:
		return model.RefuseInput("namespace_needed.whole",
			"the file would be imported whole, as one item, which needs both --app and --env; if it is a table, save it as .xlsx or CSV")
	case file.BaseName == "":
		return model.RefuseInput("name_needed", "a whole file's key is its name, and this one has none; import it from a file")
	}
	content, err := text.Exact(file.Content, r)
	if err != nil {
		return file.place(err)
	}
	return each(flat.WholeFile(file.Name, model.Name{}, file.BaseName, content))
}
