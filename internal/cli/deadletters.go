package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) deadLettersCommand() *cobra.Command {
	var limit int
	onKafka := func(do func(*cobra.Command, *node.Node, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			if s, err := a.settings(); err == nil && s.Embedded() {
				return errors.New("dead letters are in Kafka; " +
					"run this with the services' settings (SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS)")
			}
			return a.withNode(cmd.Context(), func(n *node.Node) error { return do(cmd, n, args) })
		}
	}
	list := &cobra.Command{
		Use: "dead-letters", Short: "List the Kafka messages that could not be decoded, or replay one", Args: takes(0),
		RunE: onKafka(func(cmd *cobra.Command, n *node.Node, _ []string) error {
			letters, err := n.Kafka.DeadLetters(cmd.Context(), limit)
			if err != nil {
				return err
			}
			return a.show(events.Page[bus.DeadLetter]{Items: append([]bus.DeadLetter{}, letters...)}, func() {
				rows := [][]string{{"ID", "WHEN", "TOPIC", "KEY", "BYTES", "REASON"}}
				for _, l := range letters {
					rows = append(rows, []string{l.ID, timeText(l.Time), l.Topic, l.Key, strconv.Itoa(l.Size), l.Reason})
				}
				a.table("", rows)
			})
		}),
	}
	list.Flags().IntVar(&limit, "limit", 50, "how many to list, newest first")
	list.AddCommand(&cobra.Command{
		Use: "replay ID", Short: "Send a dead letter to the topic that it came from", Args: takes(1),
		RunE: onKafka(func(cmd *cobra.Command, n *node.Node, args []string) error {
			if _, err := sealing.Unlock(cmd.Context(), n.Store, n.Settings.Secrets); err != nil {
				return err
			}
			if err := n.Kafka.Replay(cmd.Context(), args[0], n.Store.Keys()); err != nil {
				return err
			}
			return a.show(map[string]string{"replayed": args[0]}, func() {
				a.say("Replayed %s. If it still cannot be decoded, it comes back under a new id.", args[0])
			})
		}),
	})
	return list
}
