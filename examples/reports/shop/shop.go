// Package shop generates the tables that the example reports read. The data is
// invented, and the same for the same sizes.
package shop

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// FirstOrder is the lowest order id. It has more digits than a spreadsheet keeps of a number.
const FirstOrder = 7_250_101_000_000_000_001

var (
	regions    = []string{"华东", "华南", "华北", "华中", "西南"}
	categories = []string{"电子产品", "服装", "食品", "家居"}
	surnames   = []rune("王李张刘陈杨黄赵")
	givenNames = []string{"伟", "芳", "秀英", "建国", "静", "志强", "丽娟"}
	// Midnight on 1 January 2025 in Shanghai. Orders are stored in UTC.
	opening = time.Date(2024, 12, 31, 16, 0, 0, 0, time.UTC)
)

// Create makes the tables in a MySQL or SQLite database, and fails if one exists.
// Sales and orders are spread over the first 90 days of 2025.
func Create(ctx context.Context, db *sql.DB, sales, orders int) error {
	random := rand.New(rand.NewPCG(1, 2))
	money := func(most int) string { return fmt.Sprintf("%d.%02d", random.IntN(most), random.IntN(100)) }
	customers := orders/5 + 1
	perDay := (sales + 89) / 90
	for _, t := range []table{
		{"sales_daily", `id BIGINT PRIMARY KEY, day DATE NOT NULL, region VARCHAR(16) NOT NULL, store VARCHAR(16) NOT NULL,
			category VARCHAR(16) NOT NULL, orders INT NOT NULL, revenue DECIMAL(12,2) NOT NULL`, sales, func(i int) []any {
			store := i % perDay / len(categories)
			return []any{i + 1, time.Date(2025, 1, 1+i/perDay, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), regions[store%len(regions)],
				fmt.Sprintf("S%04d", store+1), categories[i%perDay%len(categories)], 1 + random.IntN(300), money(90_000)}
		}},
		{"customers", `id BIGINT PRIMARY KEY, name VARCHAR(32) NOT NULL, phone VARCHAR(16) NOT NULL, email VARCHAR(64),
			id_number VARCHAR(18) NOT NULL`, customers, func(i int) []any {
			// No phone number starts with 100, and no ID number with 000.
			return []any{i + 1, string(surnames[i%len(surnames)]) + givenNames[i%len(givenNames)], fmt.Sprintf("100%08d", i+1),
				fmt.Sprintf("customer%d@example.com", i+1), fmt.Sprintf("0000001990%08d", i+1)}
		}},
		{"orders", `id BIGINT PRIMARY KEY, placed_at DATETIME NOT NULL, customer_id BIGINT NOT NULL, region VARCHAR(16) NOT NULL,
			status INT NOT NULL, amount DECIMAL(12,2) NOT NULL, gift BOOLEAN NOT NULL, ` +
			`card VARCHAR(19) NOT NULL`, orders, func(i int) []any {
			placed := opening.Add(90 * 24 * time.Hour / time.Duration(orders) * time.Duration(i))
			return []any{FirstOrder + int64(i), placed.Format(time.DateTime), 1 + random.IntN(customers), regions[i%len(regions)],
				1 + random.IntN(4), money(5000), i%10 == 0, fmt.Sprintf("0000%012d", random.Int64N(1e12))}
		}},
	} {
		if err := t.create(ctx, db); err != nil {
			return fmt.Errorf("make the table %s: %w", t.name, err)
		}
	}
	return nil
}

type table struct {
	name, columns string
	rows          int
	row           func(i int) []any
}

func (t table) create(ctx context.Context, db *sql.DB) error {
	// MySQL reads the comment, and SQLite does not.
	if _, err := db.ExecContext(ctx, "CREATE TABLE "+t.name+" ("+t.columns+") /*! CHARSET=utf8mb4 */"); err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	const batch = 250
	for first := 0; first < t.rows; first += batch {
		n := min(batch, t.rows-first)
		var values []any
		for i := range n {
			values = append(values, t.row(first+i)...)
		}
		marks := "(?" + strings.Repeat(",?", len(values)/n-1) + ")"
		if _, err := tx.ExecContext(ctx, "INSERT INTO "+t.name+" VALUES "+marks+strings.Repeat(","+marks, n-1), values...); err != nil {
			return err
		}
	}
	return tx.Commit()
}
