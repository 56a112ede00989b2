package reader

import (
	"context"
	"errors"
	"io"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
)

// AsFile returns the reply that is a resolved view's keys and values in a format.
func (v *View) AsFile(format render.Format) Reply {
	return Reply{ContentType: format.MediaType(), Variant: "file " + string(format), Write: func(ctx context.Context, w io.Writer) error {
		items, err := v.Collect(ctx)
		if err != nil {
			return err
		}
		err = render.Write(w, format, items)
		if unfit, ok := errors.AsType[*render.UnfitError](err); ok {
			return model.InvalidRequest(unfit.In("format"))
		}
		return err
	}}
}
