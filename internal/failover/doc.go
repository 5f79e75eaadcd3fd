// Package failover puts latency series into the words and units that tables, plots and CSV files share.
package failover
