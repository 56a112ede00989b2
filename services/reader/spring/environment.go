package spring

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader"
)

// writeEnvironment writes a property source for each layer, the winner first. They are not merged,
// because Spring takes a whole list from the first source that has any of it.
func (r Request) writeEnvironment(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	out := bufio.NewWriter(w) // it keeps its first error, and returns it from every later call
	label := "null"
	if r.Label != "" {
		label = quote(r.Label)
	}
	fmt.Fprintf(out, `{"name":%s,"profiles":[%s]`, quote(strings.Join(r.Apps, ",")), quote(strings.Join(r.Profiles, ",")))
	fmt.Fprintf(out, `,"label":%s,"version":null,"state":null,"propertySources":[`, label)
	for i, layer := range slices.Backward(stack) {
		fmt.Fprintf(out, `{"name":%s,"source":{`, quote(r.sourceName(layer.Name)))
		origin, separator := quote(layer.String()), ""
		err := reader.InOrder(ctx, stack[i:i+1], func(_ *reader.Snapshot, item *model.PublishedItem) bool {
			if !isProperty(item) {
				return true
			}
			value := jsonOf(item)
			if r.Form == EnvironmentV2 {
				value = `{"value":` + value + `,"origin":` + origin + `}`
			}
			_, err := out.WriteString(separator + quote(item.Key) + ":" + value)
			separator = ","
			return err == nil
		})
		if err != nil {
			return err
		}
		fmt.Fprint(out, "}}")
		if i > 0 {
			fmt.Fprint(out, ",")
		}
	}
	fmt.Fprint(out, "]}\n")
	return out.Flush()
}

// sourceName names a layer as its file would be named. The client ranks a source above the application's
// own profile-specific files only if its name holds a hyphen and then an active profile, in the same case.
// The part in brackets tells a/b-c from a-b/c, since the client keeps one source of each name.
func (r Request) sourceName(layer model.Name) string {
	file := layer.App
	if layer.Env != model.BaseEnv {
		file += "-" + r.Profiles[slices.Index(r.Envs(), layer.Env)]
	}
	return "sluice:" + file + " (" + layer.String() + ")"
}

// jsonOf returns an item's value with the type that Spring would have given it.
func jsonOf(item *model.PublishedItem) string {
	text := textOf(item)
	if item.Form == model.FormPlain {
		if literal, typed := model.PlainJSON(text); typed {
			return literal
		}
	}
	return quote(text)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // every string has an encoding
	return string(quoted)
}
