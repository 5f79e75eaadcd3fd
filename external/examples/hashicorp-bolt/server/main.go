// Server is a key-value store on hashicorp/raft, with the library's own transport and stores. It knows nothing of the simulator.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

var (
	self          = flag.String("raft", "localhost:7000", "this node's address, as it stands in --cluster")
	cluster       = flag.String("cluster", "localhost:7000", "the addresses of all nodes, with commas between")
	listen        = flag.String("http", "localhost:8000", "the address for clients")
	dir           = flag.String("dir", ".", "the folder for the log and the snapshots")
	noSync        = flag.Bool("no-sync", false, "set bolt's NoSync")
	snapshotEvery = flag.Uint64("snapshot-every", 8192, "the number of entries between snapshots, and of those kept behind one")
)

func main() {
	flag.Parse()
	node, err := start()
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) { serve(node, w, r) })
	log.Fatal(http.ListenAndServe(*listen, nil))
}

func start() (*raft.Raft, error) {
	config := raft.DefaultConfig()
	config.LocalID, config.LogLevel = raft.ServerID(*self), "info"
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = time.Second, *snapshotEvery, *snapshotEvery

	bolt, err := raftboltdb.New(raftboltdb.Options{Path: filepath.Join(*dir, "raft.db"), NoSync: *noSync})
	if err != nil {
		return nil, err
	}
	snapshots, err := raft.NewFileSnapshotStore(*dir, 2, os.Stderr)
	if err != nil {
		return nil, err
	}
	// Neither store syncs the folder that holds it, and until then a power failure may take a new name away.
	if err := syncFolder(*dir); err != nil {
		return nil, err
	}
	address, err := net.ResolveTCPAddr("tcp", *self)
	if err != nil {
		return nil, err
	}
	transport, err := raft.NewTCPTransport(*self, address, 3, 10*time.Second, os.Stderr)
	if err != nil {
		return nil, err
	}
	var members raft.Configuration
	for member := range strings.SplitSeq(*cluster, ",") {
		members.Servers = append(members.Servers, raft.Server{ID: raft.ServerID(member), Address: raft.ServerAddress(member)})
	}
	err = raft.BootstrapCluster(config, bolt, bolt, snapshots, transport, members)
	if err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return nil, err
	}
	return raft.NewRaft(config, &store{values: map[string]string{}}, bolt, bolt, snapshots, transport)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// serve puts every command through the log, reads included.
func serve(node *raft.Raft, w http.ResponseWriter, r *http.Request) {
	var c command
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	entry, _ := json.Marshal(c) // It has only strings.
	applied := node.Apply(entry, 0)
	switch err := applied.Error(); {
	case errors.Is(err, raft.ErrNotLeader):
		http.Error(w, err.Error(), http.StatusMisdirectedRequest)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		_ = json.NewEncoder(w).Encode(applied.Response()) // The client may be gone.
	}
}
