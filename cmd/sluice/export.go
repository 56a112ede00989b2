package main

import "github.com/spf13/cobra"

func (a *app) exportCommands() []*cobra.Command { return nil }
