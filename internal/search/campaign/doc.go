// Package campaign shares a range of seeds among workers, and collects what comes of them in the order of the seeds.
// It also has the words for a range of seeds and for what a campaign reached.
package campaign
