// Package nacostest speaks Nacos's protocols to Sluice, for tests that need more control, or more clients, than its own give.
package nacostest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// Login returns the access token for a password.
func Login(t testing.TB, server, password string) string {
	response, err := http.PostForm(server+"/nacos/v1/auth/login", url.Values{"username": {"any"}, "password": {password}})
	require.NoError(t, err)
	defer response.Body.Close()
	var answer struct{ AccessToken string }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	return answer.AccessToken
}

// Config is a data id, and the hash of what a client has of it.
type Config struct {
	Tenant string `json:"tenant"`
	Group  string `json:"group"`
	DataID string `json:"dataId"`
	MD5    string `json:"md5"`
}

// Answer is the body of any answer.
type Answer struct {
	ErrorCode             int
	Message, Content, MD5 string
	ChangedConfigs        []Config
}

// Conn is one connection of gRPC, with its stream. It closes when the test ends.
type Conn struct {
	// IP is the address that it says it has, if any.
	IP string

	conn   *grpc.ClientConn
	stream grpc.ClientStream
	ticket string
}

// Dial connects in the clear, unless an option says otherwise.
func Dial(t testing.TB, address, ticket string, options ...grpc.DialOption) *Conn {
	conn, err := grpc.NewClient("passthrough:///"+address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.ForceCodec(payload.Codec{})),
		grpc.WithReadBufferSize(1 << 10), grpc.WithWriteBufferSize(1 << 10), grpc.WithNoProxy(), grpc.WithStaticStreamWindowSize(64 << 10),
	}, options...)...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, payload.Stream)
	require.NoError(t, err)
	return &Conn{conn: conn, stream: stream, ticket: ticket}
}

// Ask sends one request.
func (c *Conn) Ask(typeName string, body any) (answer Answer, err error) {
	request, reply := payload.Of(typeName, body), new(payload.Payload)
	request.ClientIP, request.Headers = c.IP, map[string]string{"accessToken": c.ticket}
	if err := c.conn.Invoke(c.stream.Context(), payload.Request, request.Encode(), reply); err != nil {
		return answer, err
	}
	return answer, json.Unmarshal(reply.Body, &answer)
}

// Get asks for a data id.
func (c *Conn) Get(config Config) (Answer, error) { return c.Ask("ConfigQueryRequest", config) }

// Listen asks to be told of changes.
func (c *Conn) Listen(configs ...Config) (Answer, error) {
	return c.Ask("ConfigBatchListenRequest", map[string]any{"listen": true, "configListenContexts": configs})
}

// Told waits for the next notice of a change.
func (c *Conn) Told() (changed Config, err error) {
	var notice payload.Payload
	if err := c.stream.RecvMsg(&notice); err != nil {
		return changed, err
	}
	return changed, json.Unmarshal(notice.Body, &changed)
}
