// Package dbft is the target for github.com/nspcc-dev/dbft, as released: the PBFT variant
// of the Neo blockchain.
//
// The library ranges over maps, reads the clock and draws from crypto/rand, so each node
// runs in a [bubble.Host] and the target needs a build made with `simrun go`. The package
// supplies what a blockchain node would: signed payloads, a pool of transactions, a ledger
// on disk, and the fetching of missed blocks.
package dbft
