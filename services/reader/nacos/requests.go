package nacos

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// takeTurn waits for a turn, which done gives back. It does not wait for a caller that has gone.
func (a *Adapter) takeTurn(ctx context.Context) (done func()) {
	select {
	case a.turns <- struct{}{}:
		return func() { <-a.turns }
	case <-ctx.Done():
		return func() {}
	}
}

// fields are those of an answer's body.
type fields map[string]any

const queryType = "ConfigQueryRequest"

// answerTypes has the answer to each request that a client of configuration sends. It fails to read one of any other type.
var answerTypes = map[string]string{
	"ServerCheckRequest": "ServerCheckResponse", "HealthCheckRequest": "HealthCheckResponse",
	queryType: "ConfigQueryResponse", "ConfigBatchListenRequest": "ConfigChangeBatchListenResponse",
	"ConfigPublishRequest": "ConfigPublishResponse", "ConfigRemoveRequest": "ConfigRemoveResponse",
}

// Nacos's codes that are not those of HTTP.
const (
	codeFailed   = 500
	codeNotFound = 300
)

func (a *Adapter) answer(ctx context.Context, conn connection, request *payload.Payload) payload.Encoded {
	token := a.tokenOf(request.Headers["accessToken"])
	c, err := a.callerOf(token, cmp.Or(request.Headers[events.HeaderInstance], request.ClientIP, conn.remote.Addr().String()))
	var answer payload.Encoded
	switch request.Type {
	case "ServerCheckRequest":
		return success(request, fields{"connectionId": rand.Text()})
	case "HealthCheckRequest":
		return success(request, fields{})
	case queryType:
		if err == nil {
			answer, err = a.query(ctx, c, request)
		}
	case "ConfigBatchListenRequest":
		if err == nil {
			answer, err = a.batchListen(ctx, conn, c, token, request)
		}
	case "ConfigPublishRequest", "ConfigRemoveRequest":
		err = errReadOnly
	default:
		err = errNotServed
	}
	if err != nil {
		refusal := a.api.Refuse(ctx, c.Principal, "nacosRequest", err)
		return failure(request, refusal.Code/100, refusal.Error())
	}
	return answer
}

func success(request *payload.Payload, body fields) payload.Encoded {
	body["resultCode"], body["errorCode"], body["success"] = http.StatusOK, 0, true
	return payload.Of(answerTypes[request.Type], body).Encode()
}

func failure(request *payload.Payload, code int, message string) payload.Encoded {
	body := fields{"resultCode": codeFailed, "errorCode": code, "success": false, "message": message}
	return payload.Of(cmp.Or(answerTypes[request.Type], "ErrorResponse"), body).Encode()
}

var errNotJSON = model.RefuseField("body", "bad_nacos_request", "is not the JSON of such a request; use one of Nacos's own clients")

// A fleet fetches a change all at once, so the latest answers are kept, if they are small.
const (
	maxAnswers     = 256
	maxAnswerBytes = 128 << 10
)

// answerKey has a namespace too, since two texts can be made to have one MD5.
type answerKey struct {
	from      model.Namespace
	md5, kind string
}

func (a *Adapter) query(ctx context.Context, c reader.Caller, request *payload.Payload) (payload.Encoded, error) {
	var asked config
	if json.Unmarshal(request.Body, &asked) != nil {
		return nil, errNotJSON
	}
	d, err := a.get(ctx, c, asked, false)
	if answer, kept := a.answers.Get(answerKey{d.from, d.md5, d.kind}); kept || err != nil {
		return answer, err
	}
	if d.md5 != "" {
		d, err = a.get(ctx, c, asked, true)
	}
	if d.text == "" || err != nil {
		return failure(request, codeNotFound, errNotFound.Error()), err
	}
	answer := success(request, fields{"content": d.text, "contentType": d.kind, "md5": d.md5})
	if len(answer) <= maxAnswerBytes {
		a.answers.Add(answerKey{d.from, d.md5, d.kind}, answer)
	}
	return answer, nil
}

// batchListen adds data ids to those that a session listens to, or takes them away.
func (a *Adapter) batchListen(
	ctx context.Context, conn connection, c reader.Caller, token string, request *payload.Payload,
) (payload.Encoded, error) {
	var asked struct {
		Listen bool
		Have   []listened `json:"configListenContexts"`
	}
	if json.Unmarshal(request.Body, &asked) != nil {
		return nil, errNotJSON
	}
	if !asked.Listen {
		a.unsubscribe(conn, asked.Have)
		return success(request, fields{}), nil
	}
	changed, err := a.subscribe(ctx, conn, c, token, asked.Have)
	if err != nil {
		loop.Sleep(ctx, refusalPause, nil)
	}
	configs := []config{}
	for _, l := range changed {
		configs = append(configs, l.config)
	}
	return success(request, fields{"changedConfigs": configs}), err
}
