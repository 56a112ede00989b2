package httpreply

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func TestACallerWithoutANameIsItsAddress(t *testing.T) {
	call := &httpapi.Call{Request: httptest.NewRequest("GET", "/", nil)}
	call.Request.RemoteAddr = "[2001:db8::1]:40312"
	assert.Equal(t, "2001:db8::1", CallerOf(call, model.ClientAPI).Instance)
	call.Request.Header.Set(events.HeaderInstance, "pod-1")
	assert.Equal(t, "pod-1", CallerOf(call, model.ClientAPI).Instance)
}

func TestWhoAcceptsGzip(t *testing.T) {
	for header, want := range map[string]bool{
		"": false, "gzip": true, "br, GZIP": true, "gzip;q=0.5": true, "gzip; q=0": false, "gzip;q=yes": false, "x-gzip": false,
	} {
		request := httptest.NewRequest("GET", "/", nil)
		request.Header.Set("Accept-Encoding", header)
		assert.Equal(t, want, acceptsGzip(request), header)
	}
}
