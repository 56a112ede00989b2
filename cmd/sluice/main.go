// Command sluice runs Sluice's services, and is the command line for its API.
package main

import "github.com/sluice/sluice/internal/cli"

func main() {
	tuneCollector()
	cli.Main()
}
