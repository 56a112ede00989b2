package history

import (
	"maps"
	"slices"
	"strings"
)

// IncludeKey lists, in an app's base, the apps whose layers lie under its own.
const IncludeKey = "sluice.include"

func listOf(key string) string {
	name, _, _ := strings.Cut(key, "[")
	return name
}

// lay puts a layer over the items. A list comes whole from it, if it has any of that.
func (items Items) lay(layer Items) {
	own := map[string]bool{}
	for key := range layer {
		own[listOf(key)] = true
	}
	maps.DeleteFunc(items, func(key, _ string) bool { return own[listOf(key)] })
	maps.Copy(items, layer)
	delete(items, IncludeKey)
}

func includesIn(base Items) []string {
	return strings.Fields(strings.ReplaceAll(base[IncludeKey], ",", " "))
}

// revisions has that of each of a sight's layers.
func (r LayeredRead) revisions() map[string]int64 {
	at := map[string]int64{}
	for _, layer := range r.Layers {
		at[layer.App+"/"+layer.Env] = layer.Revision
	}
	return at
}

// checkStack checks that a sight has, in order, the layers that its own revision of the app's base calls for.
func (c *checker) checkStack(r LayeredRead, at map[string]int64) {
	if r.App == "" {
		return
	}
	apps := []string{r.App}
	if base := r.App + "/base"; at[base] > 0 {
		apps = append(includesIn(c.states[base][at[base]]), r.App)
	}
	var want, got []string
	for _, env := range append([]string{"base"}, r.Envs...) {
		for _, app := range apps {
			if ns := app + "/" + env; at[ns] > 0 || r.Since[ns] > 0 {
				want = append(want, ns)
			}
		}
	}
	for _, layer := range r.Layers {
		got = append(got, layer.App+"/"+layer.Env)
	}
	if !slices.Equal(want, got) {
		c.fail(Whole, "%s saw the layers %v, and should have seen %v", r.By, got, want)
	}
}

// checkFiles checks that what has come from a config file has the form that it had there, and is in that file's order.
// Its values and lists are checked with all others, against the model.
func (c *checker) checkFiles() {
	type place struct {
		file *Request
		line int
	}
	places := map[Row]place{}
	for _, request := range c.Requests {
		for line, row := range request.Rows {
			if request.Forms != nil {
				places[row] = place{request, line}
			}
		}
	}
	for _, r := range c.LayeredReads {
		reached := map[*Request]int{}
		for _, item := range r.Items {
			at, fromFile := places[Row{Namespace: item.From, Key: item.Key, Value: item.Value}]
			switch {
			case !fromFile:
				continue
			case item.Form != at.file.Forms[item.Key]:
				c.fail(Faithful, "%s got %s %s as %q, and it was written as %q", r.By, item.From, item.Key, item.Form, at.file.Forms[item.Key])
			case at.line < reached[at.file]:
				c.fail(Faithful, "%s got %s %s after a key that followed it in its file", r.By, item.From, item.Key)
			}
			reached[at.file] = at.line
		}
	}
}
