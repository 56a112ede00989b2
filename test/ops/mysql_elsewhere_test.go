//go:build stack

package ops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	metrics "github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
)

// certificateFor127 writes a certificate that is its own authority, and its key.
func certificateFor127(t *testing.T) (cert, key string) {
	dir := t.TempDir()
	cert, key = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	output(t, exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=own-ca",
		"-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key))
	return cert, key
}

func TestAServerWithItsOwnAuthorityIsReachedWithMySQLCAFile(t *testing.T) {
	t.Parallel()
	dsn := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer)).DSN()
	cert, key := certificateFor127(t)
	admin := openMySQL(t, dsn)
	admin.SetMaxOpenConns(1)
	execute(t, admin, fmt.Sprintf("SET GLOBAL ssl_ca = '%[1]s', GLOBAL ssl_cert = '%[1]s', GLOBAL ssl_key = '%s'", cert, key))
	execute(t, admin, "ALTER INSTANCE RELOAD TLS")
	execute(t, admin, "SET GLOBAL require_secure_transport = ON")
	brokers, prefix := stacktest.Kafka(t)
	c := cluster.On(t, dsn+"?tls=true", brokers, prefix)
	_, stderr, _ := c.Run("serve", "--listen", "127.0.0.1:0")
	require.Contains(t, stderr, "give that in mysqlCaFile")

	another, _ := certificateFor127(t)
	c.Env = append(c.Env, "SLUICE_MYSQL_DSN="+dsn+"?tls=skip-verify", "SLUICE_MYSQL_CA_FILE="+another)
	_, stderr, _ = c.Run("migrate")
	require.Contains(t, stderr, "failed to verify certificate")

	api := c.Start("", "SLUICE_MYSQL_DSN="+dsn, "SLUICE_MYSQL_CA_FILE="+cert).Admin
	mustImport(t, api, upload(3, "v"))
	file, err := api.Export(t.Context(), itemsReport, io.Discard)
	require.NoError(t, err)
	require.Equal(t, 3, file.Rows, "the exporter's own pool trusts it too")
}

// posingAsTiDB makes MySQL answer VERSION() as TiDB would.
type posingAsTiDB struct{ net.Conn }

func (c posingAsTiDB) Write(p []byte) (int, error) {
	return c.Conn.Write(bytes.ReplaceAll(p, []byte("VERSION()"), []byte("'8-TiDB-'")))
}

func TestTiDBIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	mysql.RegisterDialContext("tidb", func(ctx context.Context, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return posingAsTiDB{conn}, err
	})
	log := slog.New(slog.DiscardHandler)
	d, err := db.OpenMySQL(strings.Replace(stacktest.MySQL(t), "@tcp(", "@tidb(", 1), 2, log, metrics.NewRegistry())
	require.NoError(t, err)
	defer d.Close()
	require.ErrorContains(t, store.New(d, view.Reporter{}, log, metrics.NewRegistry()).Migrate(t.Context()), "the database is TiDB")
}
