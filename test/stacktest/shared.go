package stacktest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"
)

const advice = "run `make up`, then `. .stack/env`"

// Getenv returns a variable of the stack's env file, and fails the test if it is not set.
func Getenv(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: this test needs the local stack; %s", name, advice)
	}
	return value
}

// MySQL returns the DSN of a new, empty database, which is dropped when the test ends.
func MySQL(t testing.TB) (dsn string) {
	t.Helper()
	cfg, err := mysql.ParseDSN(Getenv(t, "SLUICE_MYSQL_DSN"))
	require.NoError(t, err, "SLUICE_MYSQL_DSN")
	cfg.DBName = ""
	server := cfg.FormatDSN()
	cfg.DBName = "test_" + unique()

	exec := func(statement string) error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		db, err := sql.Open("mysql", server)
		if err != nil {
			return err
		}
		defer db.Close()
		_, err = db.ExecContext(ctx, statement)
		return err
	}
	require.NoError(t, exec("CREATE DATABASE "+cfg.DBName), "MySQL at %s made no database; %s", cfg.Addr, advice)
	t.Cleanup(func() {
		require.NoError(t, exec("DROP DATABASE IF EXISTS "+cfg.DBName), "did the test leave a transaction open?")
	})
	return cfg.FormatDSN()
}

// Kafka returns the brokers and a prefix that nothing else uses. Topics whose names start with it are
// deleted when the test ends.
func Kafka(t testing.TB) (brokers []string, prefix string) {
	t.Helper()
	brokers = strings.Split(Getenv(t, "SLUICE_KAFKA_BROKERS"), ",")
	prefix = "test-" + unique() + "."

	// A transport caches the list of topics, so each use gets a new one.
	withTopics := func(use func(*kafka.Client, []string) error) error {
		transport := &kafka.Transport{}
		defer transport.CloseIdleConnections()
		client := &kafka.Client{Addr: kafka.TCP(brokers...), Transport: transport, Timeout: time.Minute}
		cluster, err := client.Metadata(context.Background(), &kafka.MetadataRequest{})
		if err != nil {
			return err
		}
		var ours []string
		for _, topic := range cluster.Topics {
			if strings.HasPrefix(topic.Name, prefix) {
				ours = append(ours, topic.Name)
			}
		}
		return use(client, ours)
	}
	err := withTopics(func(*kafka.Client, []string) error { return nil })
	require.NoError(t, err, "Kafka at %s does not answer; %s", brokers, advice)
	t.Cleanup(func() {
		require.NoError(t, withTopics(func(client *kafka.Client, topics []string) error {
			if len(topics) == 0 {
				return nil
			}
			_, err := client.DeleteTopics(context.Background(), &kafka.DeleteTopicsRequest{Topics: topics})
			return err
		}), "delete the test's topics")
	})
	return brokers, prefix
}

func unique() string { return strings.ToLower(rand.Text()[:12]) }
