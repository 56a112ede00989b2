package db

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/go-sql-driver/mysql"
)

// trustedName is what a DSN calls the authorities. It lets a report's source use them too.
const trustedName = "mysqlCaFile"

// Trusting returns a DSN that needs TLS, and checks the server's certificate and name against the authorities in a file.
func Trusting(dsn, caFile string) (string, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return "", ErrBadDSN
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return "", fmt.Errorf("mysqlCaFile cannot be read: %w", err)
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return "", fmt.Errorf("mysqlCaFile: %s holds no PEM certificate", caFile)
	}
	cfg.TLSConfig, cfg.AllowFallbackToPlaintext = trustedName, false
	return cfg.FormatDSN(), mysql.RegisterTLSConfig(trustedName, config)
}

func explainTLS(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; if the server has an authority of its own, as on RDS and Aurora, give that in mysqlCaFile", err)
	}
	return err
}
