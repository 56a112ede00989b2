//go:build stack

package bus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/wait"
)

func TestUncleanElectionsAreOffOnNewTopicsAndReportedOnOthers(t *testing.T) {
	t.Parallel()
	const setting = "unclean.leader.election.enable"
	r := newRig(t, 1)
	require.NoError(t, r.EnsureTopics(t.Context()))
	described, err := r.admin().DescribeConfigs(t.Context(), &kafka.DescribeConfigsRequest{Resources: []kafka.DescribeConfigRequestResource{
		{ResourceType: kafka.ResourceTypeTopic, ResourceName: r.batches(), ConfigNames: []string{setting}},
	}})
	require.NoError(t, err)
	const ofTheTopic = 1 // and not of the broker, whose default may be true
	entry := described.Resources[0].ConfigEntries[0]
	require.Equal(t, []any{"false", int8(ofTheTopic)}, []any{entry.ConfigValue, entry.ConfigSource})

	_, err = r.admin().IncrementalAlterConfigs(t.Context(), &kafka.IncrementalAlterConfigsRequest{
		Resources: []kafka.IncrementalAlterConfigsRequestResource{{
			ResourceType: kafka.ResourceTypeTopic, ResourceName: r.batches(),
			Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: setting, Value: "true"}},
		}},
	})
	require.NoError(t, err)
	wait.Until(t, "it is reported", func() bool {
		report, err := r.Inspect(t.Context())
		return err == nil && strings.Contains(fmt.Sprint(bus.Warnings(report.Topics)), setting+" is true")
	})
}

func TestWritesKeepToTheLimitsOfEventHubs(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	timeouts := make(chan int32, 100)
	r.PoseAsEventHubs(timeouts)
	got, _ := pickyApplier(r)
	half := strings.Repeat("x", 523_500) // two fit in 1 MiB, and not in a request there
	require.NoError(t, r.Publish(bus.ConfigChanged, keyed("a", half), keyed("a", half)))
	require.Greater(t, receive(t, timeouts), int32(20_000))

	// With its reason, this one's dead letter would be too large.
	r.sendForeign(0, "", strings.Repeat("x", 1_046_400))
	r.send("good")
	require.Equal(t, "good", string(receive(t, got).Payload))
}
