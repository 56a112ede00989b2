// Command etcd runs a current etcd, or reads from or writes to one through etcd's own client, for the
// benchmarks. It is a module of its own, so that the product does not depend on etcd.
//
//	etcd serve DIR CLIENT_URL PEER_URL
//	etcd read CLIENT_URL CONNECTIONS DURATION < {"key": "value", ...}
//	etcd write CLIENT_URL CONNECTIONS < {"key": "value", ...}
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
)

// putsAtOnce is the most that etcd takes in a transaction, by default.
const putsAtOnce = 128

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 4 && args[0] == "serve":
		serve(args[1], must(url.Parse(args[2])), must(url.Parse(args[3])))
	case len(args) == 4 && args[0] == "read":
		read(args[1], must(strconv.Atoi(args[2])), must(time.ParseDuration(args[3])))
	case len(args) == 3 && args[0] == "write":
		write(args[1], must(strconv.Atoi(args[2])))
	default:
		log.Fatal("usage: etcd serve DIR CLIENT_URL PEER_URL | read CLIENT_URL CONNECTIONS DURATION | write CLIENT_URL CONNECTIONS")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func serve(dir string, client, peer *url.URL) {
	cfg := embed.NewConfig()
	cfg.Dir, cfg.LogLevel = dir, "error"
	cfg.ListenClientUrls, cfg.AdvertiseClientUrls = []url.URL{*client}, []url.URL{*client}
	cfg.ListenPeerUrls, cfg.AdvertisePeerUrls = []url.URL{*peer}, []url.URL{*peer}
	cfg.InitialCluster = cfg.InitialClusterFromName(cfg.Name)
	log.Fatal(<-must(embed.StartEtcd(cfg)).Err())
}

func readPairs() (pairs map[string]string) {
	if err := json.NewDecoder(os.Stdin).Decode(&pairs); err != nil {
		log.Fatal(err)
	}
	return pairs
}

// connect returns clients whose connections are open.
func connect(ctx context.Context, endpoint string, connections int) []*clientv3.Client {
	clients := make([]*clientv3.Client, connections)
	for i := range clients {
		clients[i] = must(clientv3.New(clientv3.Config{Endpoints: []string{endpoint}}))
		must(clients[i].Status(ctx, endpoint))
	}
	return clients
}

// write prints how long it takes to store the pairs on its standard input.
func write(endpoint string, connections int) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var puts []clientv3.Op
	for key, value := range readPairs() {
		puts = append(puts, clientv3.OpPut(key, value))
	}
	transactions := make(chan []clientv3.Op, len(puts))
	for some := range slices.Chunk(puts, putsAtOnce) {
		transactions <- some
	}
	close(transactions)
	clients := connect(ctx, endpoint, connections)
	var writers sync.WaitGroup
	start := time.Now()
	for _, client := range clients {
		writers.Go(func() {
			for some := range transactions {
				must(client.Txn(ctx).Then(some...).Commit())
			}
		})
	}
	writers.Wait()
	fmt.Println("Nanoseconds:", time.Since(start).Nanoseconds())
}

// read stores the pairs on its standard input, and prints how many times a second it can read them all.
// The reads are linearizable, which is etcd's default and what Sluice promises too.
func read(endpoint string, connections int, duration time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), duration+time.Minute)
	defer cancel()
	pairs, clients := readPairs(), connect(ctx, endpoint, connections)
	for key, value := range pairs {
		must(clients[0].Put(ctx, key, value))
	}
	var reads atomic.Int64
	var readers sync.WaitGroup
	start := time.Now()
	for _, client := range clients {
		readers.Go(func() {
			for time.Since(start) < duration {
				found := must(client.Get(ctx, "", clientv3.WithPrefix())).Kvs
				if len(found) != len(pairs) {
					log.Fatalf("read %d keys, not %d", len(found), len(pairs))
				}
				reads.Add(1)
			}
		})
	}
	readers.Wait()
	fmt.Printf("Requests/sec: %.1f\n", float64(reads.Load())/time.Since(start).Seconds())
}
