// Package files is the disk of a whole program: what of its files a power failure keeps.
//
// A kill loses nothing. After a power failure:
//
//   - A file has what was written before its last sync began, and a folder the names that it had then.
//   - Each sector of a file, and its size, are as they were at some moment since; a write goes sector by sector.
//     Cutting a file short takes effect before anything that is written later.
//   - Each later change of names is kept or lost whole, a rename included. One that is kept brings with it the earlier
//     changes of the same names, and of what was in a folder that it removes.
//
// The order of ext4 is milder. Changes of names are kept in the order in which they were made, and a sync of a file keeps
// those that came before its last change. What is appended is kept in order. A file that is renamed over another has its data.
package files
