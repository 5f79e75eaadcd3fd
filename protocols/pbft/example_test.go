package pbft_test

import (
	"crypto/ed25519"
	"fmt"
	"log"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

// sentence is the service to replicate: each command adds a word.
type sentence struct{ text string }

func (s *sentence) Apply(word []byte) []byte {
	s.text += string(word)
	return []byte(s.text)
}
func (s *sentence) Query([]byte) []byte { return []byte(s.text) }
func (s *sentence) Snapshot() []byte    { return []byte(s.text) }
func (s *sentence) Restore(snapshot []byte) error {
	s.text = string(snapshot)
	return nil
}

// mailbag stands in for the network.
type mailbag []letter

type letter struct {
	to      pbft.ID
	message *pbft.Message
}

func (b *mailbag) Send(to pbft.ID, m *pbft.Message) { *b = append(*b, letter{to, m}) }
func (b *mailbag) Event(pbft.Event)                 {}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Four replicas and a client in one process. A real host also calls Tick whenever Deadline has passed.
func Example() {
	const clientID = pbft.FirstClient
	cfg := pbft.DefaultConfig(4)
	var network mailbag

	private, public := map[pbft.ID]ed25519.PrivateKey{}, map[pbft.ID]ed25519.PublicKey{}
	for _, id := range []pbft.ID{0, 1, 2, 3, clientID} {
		pub, key, err := ed25519.GenerateKey(nil)
		private[id], public[id] = must(key, err), pub
	}
	member := func(id pbft.ID) pbft.Member {
		return pbft.Member{ID: id, Host: &network, Hasher: pbft.SHA256{}, Authenticator: must(pbft.NewEd25519(private[id], public))}
	}
	var replicas []*pbft.Replica
	for id := range pbft.ID(cfg.Replicas) {
		replicas = append(replicas, must(pbft.NewReplica(cfg, member(id), &sentence{}, &pbft.MemoryStorage{}, 0)))
	}
	client := must(pbft.NewClient(cfg, member(clientID), 0))

	must(client.Submit(0, []byte("attack")))
	must(client.Submit(0, []byte(" at dawn")))
	for ; len(network) > 0; network = network[1:] {
		if l := network[0]; l.to != clientID {
			if err := replicas[l.to].Step(0, l.message); err != nil {
				log.Fatal(err)
			}
		} else if result, ok := client.Step(0, l.message); ok {
			fmt.Printf("ticket %d: %s\n", result.Ticket, result.Value)
		}
	}
	// Output:
	// ticket 1: attack
	// ticket 2: attack at dawn
}
