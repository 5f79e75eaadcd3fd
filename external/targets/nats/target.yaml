name: nats
doc: NATS JetStream as released, replicated, with its real sockets and files
nodes: 3
timeout: 4s # A follower waits for 4 to 9 seconds.
filesystem: ext4
forms-with-all: true # A stream is placed only on servers that have been heard from.
options:
  sync-interval:
    default: default
    choices: [default, always]
    doc: when JetStream syncs its files; the default is every two minutes
  debug: {default: false, doc: "log Raft's steps, for the trace"}
node:
  go: github.com/nats-io/nats-server/v2
  args: [--config=nats.conf]
  files:
    nats.conf: |
      server_name: {{.Name}}
      debug: {{.debug}}
      jetstream {
        store_dir: "."
        {{if eq .sync_interval "always"}}sync_interval: always{{end}}
      }
      cluster {
        name: sim
        port: 6222
        routes: [{{each (.Nodes | without .Name) "nats://%s:6222"}}]
      }
client:
  go: ./client
observe:
  - {log: 'new stream leader for', is: takes-over}
  # After a disk error, the server turns the stream or JetStream off, and fails its health check until it is restarted.
  - {log: 'ritical write error', is: gives-up}
  - {log: 'Initiating JetStream Shutdown', is: gives-up}
  - {log: 'Stream create failed .*(?:input/output error|no space left|not writable)', is: gives-up}
  - {log: 'Self is new JetStream cluster metadata leader', is: leads-metadata, text: becomes the leader of the metadata}
  - {log: 'has NO quorum', is: lacks-quorum, text: finds that the stream has no quorum}
  - {log: 'Catchup for stream .* complete', is: catches-up, text: completes a catch-up of the stream}
  - {log: 'Recovering stream state from index errored', is: rebuilds-index, text: rebuilds an index from its blocks}
  - {log: 'WAL, will truncate|Resetting WAL state', is: truncates-log, text: cuts a damaged Raft log short}
# Blocks of messages and of Raft's logs; then the stream's folder, that of the Raft groups, and terms and votes.
paths: ['*.blk', 'streams', '_js_', 'tav.idx*']
words: {epoch: reign}
