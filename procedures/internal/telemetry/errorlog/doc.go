// Package errorlog parses and follows SourceMod's error logs, groups repeats,
// and decides which errors are worth an event.
//
// # Reading
//
// The three newest logs are followed across midnight, truncation and deletion. sourcemod_fatal.log
// is not, because its leak reports are in the error log too. An exception or a LogError becomes one
// entry with its further lines, and so does a heading with its reason. Session headers are dropped.
//
// Errors that are read again after a restart make no second event. Repeats that still wait for
// their event when the process ends never get one, and neither do errors logged while capture is
// off.
//
// # Times
//
// Stamps are read by their shape: day, month or year first, English month names, a 12-hour clock, a
// zone offset, or Unix seconds. The date in the log's name decides whether 03/04 is in March, and
// stands in for a date that cannot be read. A time that stays in doubt is the latest that fits, so
// that "since" does not hide it. The game's time zone is worked out from the file's modification
// time. A player's text can imitate a stamp, so a time in the future is reset.
//
// # Source
//
// A log holds the path that the compiler was given, often on another machine. The file is looked
// for at that path; then by ever shorter ends of it, beside the outer frames' files, beside the
// plugin's main source and in the scripting folder; and last as the only file whose path ends that
// way. A file that lacks the failing line or function is passed over. Source is read at each call,
// and never stored.
//
// Whether a build was replaced is known from the file history alone, and needs the game's clock to
// agree with ours.
package errorlog
