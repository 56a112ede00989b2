package db

import (
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
)

// A process that was frozen past wait_timeout wakes to one of these.
func TestASessionThatTheServerEndedIsTransient(t *testing.T) {
	for _, err := range []error{mysql.ErrBusyBuffer, mysql.ErrInvalidConn, &mysql.MySQLError{Number: 4031}} {
		err = fmt.Errorf("stage: %w", err)
		assert.NotEmpty(t, Cause(err), "%v", err)
		assert.Empty(t, Refused(err), "%v", err)
	}
}

func TestWhatAFailoverProducesIsTransient(t *testing.T) {
	for _, number := range []uint16{1047, 1180, 1874, 2003, 2013, 3032, 3100, 3101, 3796, 4094, 9001, 9002, 9004} {
		err := &mysql.MySQLError{Number: number}
		assert.ErrorIs(t, markTransient(err), model.ErrUnavailable, "%d", number)
		assert.Empty(t, Refused(err), "%d", number)
	}
	for _, number := range []uint16{1045, 1064, 1142, 9003, 9006} {
		assert.Empty(t, Cause(&mysql.MySQLError{Number: number}), "waiting does not cure %d", number)
	}
}
