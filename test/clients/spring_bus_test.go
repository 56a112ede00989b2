//go:build stack

package clients

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

type busEvent struct{ Type, ID, DestinationService, AckID string }

// busEvents returns the events of a type that are on the Bus's topic.
func busEvents(t *testing.T, broker, topic, kind string) (found []busEvent) {
	t.Helper()
	conn, err := kafka.DialLeader(t.Context(), "tcp", broker, topic, 0)
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	end, err := conn.ReadLastOffset()
	require.NoError(t, err)
	for range end {
		record, err := conn.ReadMessage(1 << 20)
		require.NoError(t, err)
		var event busEvent
		require.NoError(t, json.Unmarshal(record.Value, &event))
		if event.Type == kind {
			found = append(found, event)
		}
	}
	return found
}

func TestTheExampleStartsFromSluiceAndIsRefreshedByTheBus(t *testing.T) {
	t.Parallel()
	classpath := build(t, "examples/spring")
	c := cluster.New(t)
	c.Configure(`principals: [{name: billing, tokens: ["` + auth.Hash("billing-token") + `"],
  grants: [{app: billing, env: prod, allow: [read]}, {app: application, env: prod, allow: [read]}]}]`)
	// This prefix is not Sluice's, but the topic goes when the test ends.
	_, prefix := stacktest.Kafka(t)
	topic := prefix + "springCloudBus"
	sluice := c.Start("ingest,applier")
	notifier := c.Start("notifier", "SLUICE_SPRING_BUS_TOPIC="+topic, "SLUICE_LOG_LEVEL=debug")
	publish := func(rows string) {
		upload := client.Upload{Name: "test.csv", Content: strings.NewReader(header + rows)}
		require.Equal(t, events.Success, nodetest.Settle(t, sluice.Admin)(sluice.Admin.Import(t.Context(), upload)).Status)
	}

	// No application has made the topic yet.
	publish("billing,prod,pool.size,10\n")
	wait.Until(t, "a refresh is sent", func() bool { return strings.Contains(notifier.Log(), "refresh sent") })

	port := stacktest.FreePort(t)
	env := []string{"SLUICE_SERVER=" + sluice.URL, "SLUICE_TOKEN=billing-token", "SLUICE_KAFKA_BROKERS=" + c.Brokers[0]}
	app := startJava(t, classpath, env,
		"example.Billing", fmt.Sprint("--server.port=", port), "--spring.cloud.bus.destination="+topic, "--spring.application.name=Billing")
	awaitSize := func(size int) {
		t.Helper()
		want := fmt.Sprintf("pool.size is %d\n", size)
		app.await(want, func() bool { return page(fmt.Sprintf("http://127.0.0.1:%d/pool", port)) == want })
	}
	awaitSize(10)
	app.await("it listens to the Bus", func() bool { return strings.Contains(app.log(), "partitions assigned: ["+topic) })

	publish("shop,prod,pool.size,99\n")
	var large strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&large, "billing,env%d,key%d,x\n", i%300, i)
	}
	publish(large.String() + "billing,prod,pool.size,20\n")
	awaitSize(20)

	publish("application,prod,pool.size,30\n")
	acks := func() []busEvent { return busEvents(t, c.Brokers[0], topic, "AckRemoteApplicationEvent") }
	app.await("it has answered two refreshes", func() bool { return len(acks()) >= 2 })
	_, err := sluice.Admin.Delete(t.Context(), "billing", "prod", "pool.size", client.AnyVersion)
	require.NoError(t, err)
	awaitSize(30)
	app.await("it has answered three refreshes", func() bool { return len(acks()) >= 3 })

	destinations := map[string]string{}
	var sent, answered []string
	for _, refresh := range busEvents(t, c.Brokers[0], topic, "RefreshRemoteApplicationEvent") {
		destinations[refresh.ID] = refresh.DestinationService
		sent = append(sent, refresh.DestinationService)
	}
	for _, ack := range acks() {
		answered = append(answered, destinations[ack.AckID])
	}
	require.Equal(t, []string{"billing:**", "shop:**", "Billing:**", "billing:**", "**", "Billing:**", "billing:**"}, sent)
	require.Equal(t, []string{"Billing:**", "**", "Billing:**"}, answered)

	// The Bus also goes by spring.cloud.config.name, so an application of another name hears of what it reads.
	port = stacktest.FreePort(t)
	app = startJava(t, classpath, env, "example.Billing", fmt.Sprint("--server.port=", port),
		"--spring.cloud.bus.destination="+topic, "--spring.application.name=invoices", "--spring.cloud.config.name=billing")
	app.await("it listens to the Bus", func() bool { return strings.Contains(app.log(), "partitions assigned: ["+topic) })
	awaitSize(30)
	publish("billing,prod,pool.size,40\n")
	awaitSize(40)
}

func TestABusTopicThatTakesNothingHoldsNoOtherEventBack(t *testing.T) {
	t.Parallel()
	brokers, prefix := stacktest.Kafka(t)
	topic := prefix + "springCloudBus"
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	admin := &kafka.Client{Addr: kafka.TCP(brokers...), Transport: transport}
	created, err := admin.CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: topic, NumPartitions: 1, ReplicationFactor: 1,
		ConfigEntries: []kafka.ConfigEntry{{ConfigName: "max.message.bytes", ConfigValue: "20"}},
	}}})
	require.NoError(t, err)
	require.NoError(t, created.Errors[topic])

	node := nodetest.Start(t, nodetest.OnStack(t), func(s *settings.Settings) { s.SpringBus.Topic = topic })
	for size := 1; size <= 3; size++ {
		node.Import(fmt.Sprintf("%sbilling,prod,pool.size,%d\n", header, size), events.ImportOptions{})
		wait.Until(t, "only the refreshes are left", func() bool {
			unsent, err := node.Store.Outbox(t.Context(), 100)
			other := func(n store.Notice) bool { return n.Topic != store.TopicRefresh }
			return err == nil && len(unsent) == size && !slices.ContainsFunc(unsent, other)
		})
	}
}
