// Package suspect looks in the source of the code under test for calls that make runs differ.
package suspect
