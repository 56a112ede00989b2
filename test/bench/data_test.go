//go:build bench

package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const perNamespace = 5000

// table is made-up configuration of about 150 bytes a row.
type table struct {
	app  string
	rows int
	// edition decides the values.
	edition uint64
	// oneNamespace puts every row in one namespace.
	oneNamespace bool
	// perNamespace, unless it is 0, replaces the usual size of a namespace.
	perNamespace int
}

type row struct {
	namespace             int
	app, key, value, note string
}

// all yields the rows a namespace at a time, with its keys shuffled.
func (d table) all() iter.Seq[row] {
	size := cmp.Or(d.perNamespace, perNamespace)
	if d.oneNamespace {
		size = d.rows
	}
	return func(yield func(row) bool) {
		random := rand.New(rand.NewPCG(d.edition, 0))
		for first := 0; first < d.rows; first += size {
			for _, offset := range random.Perm(min(size, d.rows-first)) {
				i := first + offset
				r := row{
					namespace: first / size,
					app:       fmt.Sprintf("%s-%03d", d.app, first/size),
					key:       fmt.Sprintf("service.module%05d.setting.%02d", i/100, i%100),
					value:     fmt.Sprintf("https://host-%05d.internal.example:8443/api/%016x?ttl=30", random.IntN(100000), random.Uint64()),
					note:      fmt.Sprintf("Endpoint number %07d of module", i),
				}
				if !yield(r) {
					return
				}
			}
		}
	}
}

func (d table) csv(t *testing.T) string { return writeCSV(t, d.all()) }

func writeCSV(t *testing.T, rows iter.Seq[row]) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "rows.csv"))
	require.NoError(t, err)
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "app,env,key,value,description")
	for r := range rows {
		fmt.Fprintf(w, "%s,prod,%s,%s,%s\n", r.app, r.key, r.value, r.note)
	}
	require.NoError(t, w.Flush())
	require.NoError(t, file.Sync())
	require.NoError(t, file.Close())
	return file.Name()
}

// writeWorkbook is also the baseline of excelize's stream writer alone.
func writeWorkbook(t *testing.T, rows iter.Seq[row]) string {
	book := excelize.NewFile()
	defer book.Close()
	w, err := book.NewStreamWriter("Sheet1")
	require.NoError(t, err)
	require.NoError(t, w.SetRow("A1", []any{"app", "env", "key", "value", "description"}))
	n := 1
	for r := range rows {
		n++
		if err := w.SetRow(fmt.Sprint("A", n), []any{r.app, "prod", r.key, r.value, r.note}); err != nil {
			t.Fatal(err)
		}
	}
	require.NoError(t, w.Flush())
	path := filepath.Join(t.TempDir(), "rows.xlsx")
	require.NoError(t, book.SaveAs(path))
	return path
}
