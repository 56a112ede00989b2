package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/store/health"
)

// minPacket holds the largest batch even if every byte of it has to be escaped.
const minPacket = 4 << 20

// database stops at a fault that would only make every later check fail too.
func (in Installation) database(ctx context.Context) []Finding {
	if in.Store == nil {
		return nil
	}
	var server *health.Server
	var usable bool
	found := check(ctx, "database", func(ctx context.Context, n *notes) {
		if in.Store.DB.MySQL != nil {
			server = in.mysql(ctx, n)
			usable = server != nil
		} else {
			usable = in.sqlite(ctx, n)
		}
	})
	if !usable {
		return found
	}
	found = append(found, check(ctx, "schema", func(ctx context.Context, n *notes) { usable = in.schema(ctx, n, server) })...)
	if server != nil {
		found = append(found, check(ctx, "transactions", func(ctx context.Context, n *notes) { in.transactions(ctx, n, server) })...)
	}
	if usable {
		found = slices.Concat(found, in.work(ctx), in.secrets(ctx), check(ctx, "layers", in.layers))
	}
	return found
}

func (in Installation) sqlite(ctx context.Context, n *notes) (usable bool) {
	version, damage, err := health.CheckFile(ctx, in.Store)
	switch {
	case err != nil && ctx.Err() != nil:
		n.add(Warning, "Run `PRAGMA quick_check` on sluice.db with the sqlite3 command.",
			"the file could not be read through within %s", timeLimit)
		return true
	case err != nil:
		n.add(Problem, "Check that this user may read and write the data folder. If the file is damaged, restore a backup.",
			"sluice.db cannot be read: %v", err)
	case damage != "":
		n.add(Problem, "Stop Sluice, keep a copy of the data folder, and restore a backup.", "sluice.db is damaged: %s", damage)
	}
	n.okIfEmpty("SQLite %s in %s; the file is sound", version, in.Settings.DataDir)
	return err == nil && damage == ""
}

func (in Installation) mysql(ctx context.Context, n *notes) *health.Server {
	server, err := health.ReadServer(ctx, in.Store)
	if err != nil {
		n.add(Problem, "Check the host, account, password and database in SLUICE_MYSQL_DSN, "+
			"and that the server is up and can be reached from here.",
			"MySQL cannot be used: %v", err)
		return nil
	}
	judgeServer(n, server)
	return server
}

func mariaDB(s *health.Server) bool { return strings.Contains(s.Version, "MariaDB") }

func judgeServer(n *notes, s *health.Server) {
	product, oldest := "MySQL", []int{8, 4}
	if mariaDB(s) {
		product, oldest = "MariaDB", []int{10, 11}
	}
	version := make([]int, 2)
	if _, err := fmt.Sscanf(s.Version, "%d.%d", &version[0], &version[1]); err != nil || slices.Compare(version, oldest) < 0 {
		n.add(Warning, "Upgrade to MySQL 8.4 or MariaDB 10.11, or later.",
			"%s %s is not a version that Sluice is tested on", product, s.Version)
	}
	if s.ReadOnly {
		n.add(Problem, "Point SLUICE_MYSQL_DSN at the primary.", "the server is read-only")
	}
	if !strings.Contains(s.SessionMode, "STRICT_") {
		n.add(Problem, "Connect without the proxy that drops session settings.",
			"Sluice's sessions are not in strict mode although it asks for it, so values could be cut silently")
	} else if !strings.Contains(s.GlobalMode, "STRICT_") {
		n.add(Warning, "Add STRICT_TRANS_TABLES to the server's sql_mode.",
			"the server is not in strict mode; Sluice's own sessions are, but another client could cut values silently")
	}
	if s.LogBin && s.BinlogFormat == "STATEMENT" {
		n.add(Problem, "Set binlog_format to ROW.", "binlog_format is STATEMENT, under which InnoDB refuses Sluice's READ COMMITTED writes")
	}
	if s.FlushLogAtCommit != 1 {
		n.add(Warning, "Set innodb_flush_log_at_trx_commit to 1.",
			"innodb_flush_log_at_trx_commit is %d, so a crash can lose a revision that was already announced", s.FlushLogAtCommit)
	}
	if s.MaxPacket < minPacket {
		n.add(Problem, "Set max_allowed_packet to 16M or more.", "max_allowed_packet is %d, which a batch can exceed", s.MaxPacket)
	}
	n.okIfEmpty("%s %s, database %s; writable, strict and durable", product, s.Version, s.Database)
}

func (in Installation) schema(ctx context.Context, n *notes, server *health.Server) (current bool) {
	have, want, err := in.Store.SchemaVersion(ctx)
	switch {
	case n.failed(err):
		return false
	case have < want:
		n.add(Problem, "Run: sluice migrate", "the schema is at version %d, and this binary needs %d", have, want)
		return false
	case have > want:
		n.add(Problem, "Run the newer Sluice that migrated it, or restore a backup from before.",
			"the schema is at version %d, and this binary knows only %d", have, want)
		return false
	case server == nil:
		n.okIfEmpty("version %d", have)
		return true
	}
	engines, err := health.Engines(ctx, in.Store)
	if n.failed(err) {
		return false
	}
	for _, table := range health.Tables {
		if engine, exists := engines[table]; !exists {
			n.add(Problem, "Restore it from a backup, or grant the account access to it.", "the table %s is missing", table)
		} else if engine != "InnoDB" {
			n.add(Problem, "Run: ALTER TABLE "+table+" ENGINE=InnoDB",
				"the table %s uses %s, so a failed transaction is not undone", table, engine)
		}
	}
	if !server.ReadOnly {
		missing, err := health.MissingPrivileges(ctx, in.Store)
		failed := n.failed(err)
		if !failed && len(missing) > 0 {
			n.add(Problem, grantAdvice, "the account may not %s", strings.Join(missing, " or "))
		}
	}
	n.okIfEmpty("version %d; every table is InnoDB", have)
	return true
}
