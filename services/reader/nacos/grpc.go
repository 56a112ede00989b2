package nacos

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// Serve answers gRPC until ctx ends. secure may be nil.
func (a *Adapter) Serve(ctx context.Context, listener net.Listener, secure *tls.Config) error {
	options := []grpc.ServerOption{
		grpc.ForceServerCodec(payload.Codec{}), grpc.UnknownServiceHandler(a.handle),
		grpc.MaxRecvMsgSize(maxRequestBytes), grpc.MaxConcurrentStreams(64), grpc.MaxHeaderListSize(16 << 10),
		grpc.ConnectionTimeout(10 * time.Second),
		// The usual buffers would be most of what an idle client costs.
		grpc.ReadBufferSize(1 << 10), grpc.WriteBufferSize(4 << 10), grpc.StaticStreamWindowSize(64 << 10), grpc.HeaderTableSize(0),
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

// connection is a client's address and this server's, which is all that ties a client's requests to its stream.
type connection struct{ remote, local netip.AddrPort }

func (a *Adapter) handle(_ any, stream grpc.ServerStream) error {
	ends, _ := peer.FromContext(stream.Context()) // a server's stream has one
	conn := connection{ends.Addr.(*net.TCPAddr).AddrPort(), ends.LocalAddr.(*net.TCPAddr).AddrPort()}
	return loop.Catching(func() error {
		if method, _ := grpc.MethodFromServerStream(stream); method == payload.Stream {
			return a.serveStream(conn, stream)
		}
		return a.serveRequest(conn, stream)
	})()
}

// serveRequest answers a stream of one request. A whole fleet's queries may wait here for their turns, so until then
// nothing runs on this goroutine that would double its stack.
func (a *Adapter) serveRequest(conn connection, stream grpc.ServerStream) error {
	var request payload.Payload
	var receiver errgroup.Group
	receiver.Go(loop.Catching(func() error { return stream.RecvMsg(&request) }))
	if err := receiver.Wait(); err != nil {
		return err
	}
	if request.Type == queryType {
		defer a.takeTurn(stream.Context())()
	}
	return stream.SendMsg(a.answer(stream.Context(), conn, &request))
}
