// Package primarybackup is a primary-backup store with a bug that passes any test without a crash at the right moment.
//
// The primary numbers each write, logs it, and ships it to the backups. Once all have logged it, it is committed and
// the client is answered. There is no failover: a primary that crashes comes back with its log.
//
// To take one sync off every write's latency, the primary ships a record while its own sync is still in progress.
// That looks safe, as the client is answered only after both. But a crash in between leaves a backup with a record
// that the primary has lost. The primary gives the same number to the next write, and the backup takes that for a
// duplicate and acknowledges it. The replicas now differ for good.
//
// The tests find this, and show that it is gone with the option sync-first.
package primarybackup
