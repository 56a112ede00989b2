package store

import (
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
)

// A process that was frozen past wait_timeout wakes to one of these.
func TestASessionThatTheServerEndedIsTransient(t *testing.T) {
	for _, err := range []error{mysql.ErrBusyBuffer, mysql.ErrInvalidConn, &mysql.MySQLError{Number: 4031}} {
		err = fmt.Errorf("stage: %w", err)
		assert.NotEmpty(t, Cause(err), "%v", err)
		assert.Empty(t, Refused(err), "%v", err)
	}
}
