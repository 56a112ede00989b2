package batch

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/test/keytest"
)

// randomRows returns rows in a few namespaces, some of them large.
func randomRows(random *rand.Rand, outcome plan.Outcome) (rows []plan.PlacedRow) {
	for id := range int64(random.IntN(4)) {
		ns := &model.Namespace{Name: model.Name{App: fmt.Sprint("app", id), Env: "prod"}, ID: id + 1, Revision: random.Int64N(9)}
		for i := range 1 + random.IntN(30) {
			row := &plan.Row{
				Key: fmt.Sprint("key", i), Value: strings.Repeat("值", []int{0, 1, 9, plan.MaxValue / 3}[random.IntN(4)]),
				Sheet: "Main", Line: int32(i + 2), Order: int32(i + 1), Given: model.Fields(random.IntN(1 << model.NumFields)), Outcome: outcome,
				HotReload: random.IntN(2) == 0, Secret: random.IntN(2) == 0, Hide: random.IntN(2) == 0,
				Version: random.Int64N(9), Replaces: random.Int64N(9),
			}
			if outcome == plan.Failed {
				row.Fail("value", "too_long", "shorten it", "limit", "1")
			}
			rows = append(rows, plan.PlacedRow{Namespace: ns, Row: row})
		}
	}
	return rows
}

func TestAPlanReadsBackInBoundedPieces(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(13, 2)), openFolder(t)
	for i := range 40 {
		writes, maxRows := randomRows(random, plan.Updated), 1+random.IntN(40)
		if i == 0 { // more batches than are held at once
			for maxRows = 1; len(writes) < 2*NearTheEnd; {
				writes = append(writes, randomRows(random, plan.Updated)...)
			}
		}
		contents := Contents{ImportID: "id", ImportSeq: 7, Writes: Listed(writes), Failures: randomRows(random, plan.Failed)}
		key := fmt.Sprint("plans/", i)
		_, err := folder.Write(t.Context(), key, contents, maxRows)
		require.NoError(t, err)
		file, err := folder.Open(t.Context(), key)
		require.NoError(t, err)
		require.True(t, assert.ObjectsAreEqual(slices.Concat(writes, contents.Failures), allRows(t, file)), "plan %d", i)
		for piece := range file.Pieces() {
			b, err := file.Piece(t.Context(), piece)
			require.NoError(t, err)
			require.Equal(t, model.BatchID{ImportID: "id", ImportSeq: 7, Number: piece}, b.ID)
			require.Equal(t, min(file.Batches-piece-1, NearTheEnd), b.Following)
			rows, bytes := 0, 0
			for _, g := range b.Groups {
				for _, row := range g.Rows {
					require.Equal(t, piece < file.Batches, row.Outcome.Writes())
					rows++
					bytes += len(row.Value)
				}
			}
			require.LessOrEqual(t, rows, maxRows)
			require.LessOrEqual(t, bytes, maxBytes)
		}
	}
}

func TestRowsAsWrittenSurviveEncoding(t *testing.T) {
	rows := allRows(t, openGolden(t, "mixed.plan"))
	file, err := openFolder(t).Write(t.Context(), "plan", Contents{Writes: Listed(nil), Failures: rows}, 100)
	require.NoError(t, err)
	assert.Equal(t, rows, allRows(t, file))
}

func TestDamageIsNeverReadAsRows(t *testing.T) {
	whole := golden(t, "mixed.plan")
	for name, damaged := range map[string][]byte{
		"empty":              {},
		"cut short":          whole[:len(whole)-3],
		"start missing":      whole[1000:],
		"offsets disordered": bytes.Replace(whole, []byte("736,1398"), []byte("1398,736"), 1),
		"a byte changed":     slices.Concat(whole[:100], []byte{^whole[100]}, whole[101:]),
	} {
		folder := openFolder(t)
		require.NoError(t, folder.Blobs.WriteAll(t.Context(), "plan", damaged, nil))
		file, err := folder.Open(t.Context(), "plan")
		if err == nil {
			_, err = file.Piece(t.Context(), 0)
		}
		assert.ErrorIs(t, err, ErrDamaged, name)
	}
}

func TestAPlanCanBeSealedWhileItIsBeingRead(t *testing.T) {
	opened := openGolden(t, "mixed.plan")
	plans, want := opened.plans, allRows(t, opened)
	sent, err := opened.Encoded(t.Context(), 0, 1)
	require.NoError(t, err)
	require.True(t, secret.IsSealed(sent[0]), "a plan from before the key is sent sealed")

	for _, first := range []bool{true, false} {
		rewritten, err := plans.Seal(t.Context(), "mixed.plan")
		require.NoError(t, err)
		require.Equal(t, first, rewritten)
	}
	require.Equal(t, want, allRows(t, opened))
	foreign, err := Plans{plans.Blobs, keytest.New(t)}.Open(t.Context(), "mixed.plan")
	require.NoError(t, err)
	for piece := range foreign.Pieces() {
		_, err = foreign.Piece(t.Context(), piece)
		require.ErrorIs(t, err, secret.ErrBroken)
	}
}
