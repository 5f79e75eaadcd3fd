// Package tests has the tests that cover all the targets of this module.
package tests
