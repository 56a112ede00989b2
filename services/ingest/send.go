package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

var errStalled = errors.New("no batch has been staged for a while, so the missing ones will be sent again; " +
	"check that an applier is running")

// resend carries on with an import whose lease ran out while it was staging: its
// sender died, batches were lost, or the appliers are behind.
func (s *Service) resend(ctx context.Context, lease store.Lease, imp *model.Import) error {
	accounted, err := s.Store.Accounted(ctx, imp.Seq, 0)
	if err != nil || len(accounted) == imp.Batches {
		return err
	}
	file, err := s.plans.Open(ctx, imp.Plan)
	if err != nil {
		return err
	}
	s.Log.Info("sending missing batches again", "import", imp.ID, "missing", imp.Batches-len(accounted))
	return s.send(ctx, lease, imp, file, accounted)
}

// send puts the batches that are not accounted for on the bus. It stays at most a
// window ahead of the ledger, so that a small import never finds a million rows
// ahead of it in the topic. It returns once the last batch is sent; if the import
// is still staging when the lease runs out, resend takes over.
func (s *Service) send(ctx context.Context, lease store.Lease, imp *model.Import, file *batch.File, accounted []int) error {
	done := make([]bool, file.Batches)
	oldest, next, progressed := 0, 0, time.Now() // the batches in flight lie between oldest and next
	for {
		for _, n := range accounted {
			if !done[n] {
				done[n], progressed = true, time.Now()
			}
		}
		for oldest < len(done) && done[oldest] {
			oldest++
		}
		room := s.Import.SendWindow
		for n := oldest; n < next; n++ {
			if !done[n] {
				room--
			}
		}
		for next < len(done) && (room > 0 || done[next]) {
			end := next
			for ; end < len(done) && !done[end] && room > 0; end++ {
				room--
			}
			if err := s.sendPieces(ctx, imp, file, next, end); err != nil {
				return err
			}
			next = max(end, next+1)
			if next < len(done) {
				crash.At(crash.MidSend)
			}
		}
		if next == len(done) {
			return nil
		}
		if time.Since(progressed) > store.LeaseTTL {
			return errStalled
		}
		if !loop.Sleep(ctx, 60*time.Millisecond, nil) {
			return ctx.Err()
		}
		var err error
		if accounted, err = s.Store.Accounted(ctx, lease.Seq, oldest); err != nil {
			return err
		}
	}
}

func (s *Service) sendPieces(ctx context.Context, imp *model.Import, file *batch.File, first, end int) error {
	if first == end {
		return nil
	}
	pieces, err := file.Encoded(ctx, first, end)
	if err != nil {
		return err
	}
	messages := make([]*message.Message, len(pieces))
	for i, piece := range pieces {
		id := fmt.Sprintf("%s/%d", imp.ID, first+i)
		messages[i] = message.NewMessageWithContext(ctx, id, piece)
		messages[i].Metadata = message.Metadata{
			bus.KeyHeader: id, "content-type": batch.ContentType,
			"ce_specversion": "1.0", "ce_id": id, "ce_source": events.Source, "ce_type": events.Type(bus.ImportBatches),
		}
		if imp.TraceParent != "" {
			messages[i].Metadata["ce_traceparent"] = imp.TraceParent
		}
	}
	return s.Bus.Publish(bus.ImportBatches, messages...)
}
