// Package atomicfile writes files so that a reader, or a crash, finds either the old contents or the new.
package atomicfile
