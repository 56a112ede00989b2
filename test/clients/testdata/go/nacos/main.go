// Command nacos prints the data id billing.properties, and each change to it. Its arguments are an address and a password.
package main

import (
	"fmt"
	"log"
	"net/netip"
	"os"
	"strings"

	"github.com/nacos-group/nacos-sdk-go/v2/clients"
	"github.com/nacos-group/nacos-sdk-go/v2/common/constant"
	"github.com/nacos-group/nacos-sdk-go/v2/vo"
)

func main() {
	address := netip.MustParseAddrPort(os.Args[1])
	nacos, err := clients.NewConfigClient(vo.NacosClientParam{
		ServerConfigs: []constant.ServerConfig{{IpAddr: address.Addr().String(), Port: uint64(address.Port())}},
		ClientConfig:  &constant.ClientConfig{Username: "any", Password: os.Args[2], CacheDir: "cache", LogDir: "log", TimeoutMs: 20_000},
	})
	if err != nil {
		log.Fatal(err)
	}
	show := func(_, _, _, text string) { fmt.Printf("has [%s]\n", strings.TrimSpace(text)) }
	config := vo.ConfigParam{DataId: "billing.properties", Group: "DEFAULT_GROUP", Content: "a=published", OnChange: show}
	published, _ := nacos.PublishConfig(config)
	fmt.Println("published", published)
	text, err := nacos.GetConfig(config)
	if err == nil {
		err = nacos.ListenConfig(config)
	}
	if err != nil {
		log.Fatal(err)
	}
	show("", "", "", text)
	select {}
}
