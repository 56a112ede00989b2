package nacos

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/stats"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// Serve answers gRPC until ctx ends. secure may be nil.
func (a *Adapter) Serve(ctx context.Context, listener net.Listener, secure *tls.Config) error {
	options := []grpc.ServerOption{
		grpc.ForceServerCodec(payload.Codec{}), grpc.StatsHandler(connections{}), grpc.UnknownServiceHandler(a.handle),
		grpc.MaxRecvMsgSize(maxRequestBytes), grpc.MaxConcurrentStreams(64), grpc.MaxHeaderListSize(16 << 10),
		grpc.ConnectionTimeout(10 * time.Second),
		// The usual buffers would be most of what an idle client costs.
		grpc.ReadBufferSize(1 << 10), grpc.WriteBufferSize(4 << 10), grpc.StaticStreamWindowSize(64 << 10),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, MaxConnectionIdle: 2 * time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
	}
	if secure != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(secure)))
	}
	server := grpc.NewServer(options...)
	defer server.Stop()
	// Clients turn to another reader at once, so there is nothing to drain.
	defer context.AfterFunc(a.api.Stopping, server.Stop)()
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// connections gives each connection a session, since that is all that ties a client's requests to its stream.
type connections struct{}

type sessionKey struct{}

func (connections) TagConn(ctx context.Context, info *stats.ConnTagInfo) context.Context {
	host, _, _ := net.SplitHostPort(info.RemoteAddr.String()) // TCP has a port
	return context.WithValue(ctx, sessionKey{}, newSession(host))
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connections) HandleRPC(context.Context, stats.RPCStats)                       {}
func (connections) HandleConn(context.Context, stats.ConnStats)                     {}

func (a *Adapter) handle(_ any, stream grpc.ServerStream) error {
	s := stream.Context().Value(sessionKey{}).(*session)
	return loop.Catching(func() error {
		if method, _ := grpc.MethodFromServerStream(stream); method == payload.Stream {
			return a.serveStream(s, stream)
		}
		var request payload.Payload
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		return stream.SendMsg(a.answer(stream.Context(), s, &request))
	})()
}

// fields are those of an answer's body.
type fields map[string]any

// answerTypes has the answer to each request that a client of configuration sends. It fails to read one of any other type.
var answerTypes = map[string]string{
	"ServerCheckRequest": "ServerCheckResponse", "HealthCheckRequest": "HealthCheckResponse",
	"ConfigQueryRequest": "ConfigQueryResponse", "ConfigBatchListenRequest": "ConfigChangeBatchListenResponse",
	"ConfigPublishRequest": "ConfigPublishResponse", "ConfigRemoveRequest": "ConfigRemoveResponse",
}

// Nacos's codes that are not those of HTTP.
const (
	codeFailed   = 500
	codeNotFound = 300
)

func (a *Adapter) answer(ctx context.Context, s *session, request *payload.Payload) *payload.Payload {
	token := a.tokenOf(request.Headers["accessToken"])
	c, err := a.callerOf(token, cmp.Or(request.Headers[events.HeaderInstance], request.ClientIP, s.host))
	var body fields
	switch request.Type {
	case "ServerCheckRequest":
		body, err = fields{"connectionId": rand.Text()}, nil
	case "HealthCheckRequest":
		err = nil
	case "ConfigQueryRequest":
		if err == nil {
			body, err = a.query(ctx, c, request.Body)
		}
	case "ConfigBatchListenRequest":
		if err == nil {
			body, err = a.batchListen(ctx, s, c, token, request.Body)
		}
	case "ConfigPublishRequest", "ConfigRemoveRequest":
		err = errReadOnly
	default:
		err = errNotServed
	}
	whole := fields{"resultCode": http.StatusOK, "errorCode": 0, "success": true}
	if err != nil {
		refusal := a.api.Refuse(ctx, c.Principal, "nacosRequest", err)
		body = failure(refusal.Code/100, refusal.Error())
	}
	maps.Copy(whole, body)
	return payload.Of(cmp.Or(answerTypes[request.Type], "ErrorResponse"), whole)
}

func failure(code int, message string) fields {
	return fields{"resultCode": codeFailed, "errorCode": code, "success": false, "message": message}
}

var errNotJSON = model.RefuseField("body", "bad_nacos_request", "is not the JSON of such a request; use one of Nacos's own clients")

func (a *Adapter) query(ctx context.Context, c reader.Caller, body []byte) (fields, error) {
	var asked config
	if json.Unmarshal(body, &asked) != nil {
		return nil, errNotJSON
	}
	d, err := a.get(ctx, c, asked)
	if d.text == "" {
		return failure(codeNotFound, errNotFound.Error()), err
	}
	return fields{"content": d.text, "contentType": d.kind, "md5": d.md5}, err
}

// batchListen adds data ids to those that a session listens to, or takes them away.
func (a *Adapter) batchListen(ctx context.Context, s *session, c reader.Caller, token string, body []byte) (fields, error) {
	var request struct {
		Listen bool
		Have   []listened `json:"configListenContexts"`
	}
	if json.Unmarshal(body, &request) != nil {
		return nil, errNotJSON
	}
	if !request.Listen {
		s.forget(request.Have)
		return nil, nil
	}
	changed, err := a.addListened(ctx, s, c, token, request.Have)
	if err != nil {
		loop.Sleep(ctx, refusalPause, nil)
	}
	configs := []config{}
	for _, l := range changed {
		configs = append(configs, l.config)
	}
	return fields{"changedConfigs": configs}, err
}

// addListened returns those of the data ids that have changed already. Clients repeat theirs every few minutes, which costs nothing.
func (a *Adapter) addListened(ctx context.Context, s *session, c reader.Caller, token string, have []listened) (changed []listened, err error) {
	news, err := s.unknown(ctx, have)
	if err != nil {
		return nil, err
	}
	if news != nil {
		l, err := a.listen(c, news)
		if err == nil {
			changed, err = l.await(ctx, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	return changed, s.note(token, c.Instance, slices.Concat(news, changed))
}
