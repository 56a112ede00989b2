// Command etcd runs a current etcd, or reads from one through etcd's own client, for the
// benchmarks. It is a module of its own, so that the product does not depend on etcd.
//
//	etcd serve DIR CLIENT_URL PEER_URL
//	etcd read CLIENT_URL CONNECTIONS DURATION < {"key": "value", ...}
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
)

const prefix = "app/prod/"

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 4 && args[0] == "serve":
		serve(args[1], must(url.Parse(args[2])), must(url.Parse(args[3])))
	case len(args) == 4 && args[0] == "read":
		read(args[1], must(strconv.Atoi(args[2])), must(time.ParseDuration(args[3])))
	default:
		log.Fatal("usage: etcd serve DIR CLIENT_URL PEER_URL, or etcd read CLIENT_URL CONNECTIONS DURATION")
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

// read stores the pairs on its standard input, and prints how many times a second it can read them all.
// The reads are linearizable, which is etcd's default and what Sluice promises too.
func read(endpoint string, connections int, duration time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), duration+time.Minute)
	defer cancel()
	var pairs map[string]string
	if err := json.NewDecoder(os.Stdin).Decode(&pairs); err != nil {
		log.Fatal(err)
	}
	clients := make([]*clientv3.Client, connections)
	for i := range clients {
		clients[i] = must(clientv3.New(clientv3.Config{Endpoints: []string{endpoint}}))
	}
	for key, value := range pairs {
		must(clients[0].Put(ctx, prefix+key, value))
	}
	var reads atomic.Int64
	var readers sync.WaitGroup
	start := time.Now()
	for _, client := range clients {
		readers.Go(func() {
			for time.Since(start) < duration {
				found := must(client.Get(ctx, prefix, clientv3.WithPrefix())).Kvs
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
