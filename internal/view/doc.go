// Package view turns Sluice's records into what people and other systems are shown:
// the objects of the API, the events, and the sentences that say why an import ended.
// It only rearranges and shortens what it is given. Package secret decides which values are hidden.
package view
