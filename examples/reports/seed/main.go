// Command seed makes the example shop's tables: in the MySQL database that SHOP_DSN
// names, or else in an SQLite file.
package main

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"os"

	_ "github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite"

	"github.com/sluice/sluice/examples/reports/shop"
)

func main() {
	path := flag.String("o", "examples/reports/shop.db", "the SQLite `file`, unless SHOP_DSN is set")
	sales := flag.Int("sales", 72_000, "rows of sales_daily")
	orders := flag.Int("orders", 8_000, "rows of orders")
	flag.Parse()
	driver, name := "sqlite", *path
	shown := *path // a DSN may hold a password, so messages use this
	if dsn := os.Getenv("SHOP_DSN"); dsn != "" {
		driver, name = "mysql", dsn
		shown = "the database of SHOP_DSN"
	}
	if err := seed(driver, name, *sales, *orders); err != nil {
		fmt.Fprintf(os.Stderr, "seed: %s: %v\nRun this from the top of the checkout. "+
			"To start again, remove the file or drop the tables.\n", shown, err)
		os.Exit(1)
	}
	fmt.Printf("Wrote %d rows of sales and %d orders to %s.\n", *sales, *orders, shown)
}

func seed(driver, name string, sales, orders int) error {
	db, err := sql.Open(driver, name)
	if err != nil {
		return err
	}
	defer db.Close()
	return shop.Create(context.Background(), db, sales, orders)
}
