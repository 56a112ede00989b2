package park_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/httpapi/park"
)

// rig is a server that parks each request for /wait until it is sent some news. It parks it again if that is "nothing".
type rig struct {
	*httptest.Server
	lot *park.Lot
	// waits gets the context of each wait.
	waits chan context.Context
	news  chan string
}

func newRig(t *testing.T, start func(*httptest.Server)) *rig {
	r := &rig{waits: make(chan context.Context, 1), news: make(chan string)}
	r.Server = httptest.NewUnstartedServer(r)
	r.lot = park.Open(r.Config)
	start(r.Server)
	go func() { _ = r.Config.Serve(r.lot) }()
	t.Cleanup(func() { _ = r.Config.Close() })
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	spot := park.SpotOf(w, request)
	if request.URL.Path == "/wait" && (spot.Result() == nil || spot.Result() == "nothing") && spot.Park(r.wait) != nil {
		return
	}
	switch spot.Result() {
	case "unchanged":
		w.WriteHeader(http.StatusNotModified)
		return
	case "broken":
		fmt.Fprint(w, strings.Repeat("part", 10_000))
		panic(http.ErrAbortHandler)
	}
	fmt.Fprintf(w, "%s %s %s tls=%t: %v", request.Proto, request.URL, request.Header.Get("Who"), request.TLS != nil, spot.Result())
}

func (r *rig) wait(ctx context.Context) any {
	r.waits <- ctx
	select {
	case news := <-r.news:
		return news
	case <-ctx.Done():
		return "gone"
	}
}

// tell ends the next waits.
func (r *rig) tell(news ...string) {
	for _, text := range news {
		<-r.waits
		r.news <- text
	}
}

func (r *rig) send(t *testing.T, requests string) (net.Conn, *bufio.Reader) {
	conn, err := net.Dial("tcp", r.Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, requests)
	require.NoError(t, err)
	return conn, bufio.NewReader(conn)
}

func next(t *testing.T, answers *bufio.Reader) string {
	response, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return textOf(t, response.Body)
}

func (r *rig) call(t *testing.T, method, body string) string {
	request, err := http.NewRequest(method, r.URL+"/wait", strings.NewReader(body))
	require.NoError(t, err)
	response, err := r.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return textOf(t, response.Body)
}

func textOf(t *testing.T, body io.Reader) string {
	text, err := io.ReadAll(body)
	require.NoError(t, err)
	return string(text)
}

const (
	waitRequest  = "GET /wait?a=%2F HTTP/1.1\r\nHost: h\r\nWho: ann\r\n\r\n"
	otherRequest = "GET /other HTTP/1.1\r\nHost: h\r\nWho: bob\r\n\r\n"
)

func TestARequestComesBackAsItWasAndTheNextFindsNothingOfIt(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	for _, sentAlong := range []int{0, 1, len(otherRequest)} {
		conn, answers := r.send(t, waitRequest+otherRequest[:sentAlong])
		r.tell("nothing")
		_, err := io.WriteString(conn, otherRequest[sentAlong:])
		require.NoError(t, err)
		r.tell("nothing", "news")
		assert.Equal(t, "HTTP/1.1 /wait?a=%2F ann tls=false: news", next(t, answers))
		assert.Equal(t, "HTTP/1.1 /other bob tls=false: <nil>", next(t, answers))
	}
}

func TestAProxysRequestInHTTP10IsAnsweredSo(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	_, answers := r.send(t, "GET /wait HTTP/1.0\r\n\r\n")
	r.tell("news")
	assert.Equal(t, "HTTP/1.0 /wait  tls=false: news", next(t, answers))
	_, err := answers.ReadByte()
	assert.ErrorIs(t, err, io.EOF)
}

func TestARequestKeepsItsTLS(t *testing.T) {
	r := newRig(t, (*httptest.Server).StartTLS)
	go r.tell("nothing", "news", "more")
	assert.Equal(t, "HTTP/1.1 /wait  tls=true: news", r.call(t, "GET", ""))
	assert.Equal(t, "HTTP/1.1 /wait  tls=true: more", r.call(t, "GET", ""))
}

func TestAnAnswerWithNoBodyKeepsTheConnectionAndABrokenOneLosesIt(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	_, answers := r.send(t, waitRequest+waitRequest)
	r.tell("unchanged", "broken")
	assert.Empty(t, next(t, answers))
	broken, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	defer broken.Body.Close()
	_, err = io.ReadAll(broken.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestARequestWithABodyIsNotParked(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	assert.Equal(t, "HTTP/1.1 /wait  tls=false: <nil>", r.call(t, "POST", "a"))
}

func TestHangingUpEndsTheWait(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	conn, _ := r.send(t, waitRequest)
	ctx := <-r.waits
	require.NoError(t, ctx.Err())
	require.NoError(t, conn.Close())
	r.lot.Drain(t.Context())
	assert.Error(t, ctx.Err())
}

func TestAShutdownAnswersTheParked(t *testing.T) {
	r := newRig(t, (*httptest.Server).Start)
	_, answers := r.send(t, waitRequest)
	<-r.waits
	go func() { r.news <- "stopping" }()
	r.lot.Drain(t.Context())
	require.NoError(t, r.Config.Shutdown(t.Context()))
	assert.Contains(t, next(t, answers), "stopping")
}
