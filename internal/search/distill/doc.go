// Package distill turns a campaign's failing runs into a few distinct, shrunk failures, and saves them.
//
// It works on the scenarios that a tally holds, so it does not matter which build or machine found them.
package distill
