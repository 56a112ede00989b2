// Command agollo prints pool.size of billing whenever it changes. Its arguments are a URL and a secret.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/apolloconfig/agollo/v4"
	"github.com/apolloconfig/agollo/v4/env/config"
)

func main() {
	apollo, err := agollo.StartWithConfig(func() (*config.AppConfig, error) {
		return &config.AppConfig{AppID: "billing", Cluster: "default", NamespaceName: "application", IP: os.Args[1], Secret: os.Args[2]}, nil
	})
	if err != nil {
		log.Fatal(err)
	}
	for last := ""; ; time.Sleep(20 * time.Millisecond) {
		if size := apollo.GetValue("pool.size"); size != last {
			fmt.Printf("has [%s]\n", size)
			last = size
		}
	}
}
