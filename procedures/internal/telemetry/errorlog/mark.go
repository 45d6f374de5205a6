package errorlog

import "time"

// maxSinceMark bounds what Since reads of each log.
const maxSinceMark = 4 << 20

// Mark is a moment in a server's error logs.
type Mark struct {
	at    time.Time
	files map[string]position
}

// Mark notes where the logs end now. It and Since read the files themselves,
// so they work before Resume and while capture is off.
func (t *Tracker) Mark() Mark {
	mark := Mark{at: time.Now(), files: map[string]position{}}
	_ = t.eachLog(func(name string, f *logFile) (err error) {
		mark.files[name], err = f.positionAt(f.size)
		return err
	})
	return mark
}

// Since returns the errors logged after the mark, oldest first, for one plugin
// or, if that is empty, for all. Logs that cannot be read have none.
func (t *Tracker) Since(mark Mark, plugin string) []Group {
	found, now := newGroups(), time.Now()
	_ = t.eachLog(func(name string, f *logFile) error {
		known, marked := mark.files[name]
		if !marked && f.modified.Before(mark.at.Add(-clockSlack)) {
			return nil // an old log, which is among the newest because another was deleted
		}
		from, err := f.locate(known)
		if err != nil || from == f.size {
			return err
		}
		_, err = f.scan(from, min(f.size, from+maxSinceMark), nil, func(e Entry, _ int64) { found.add(e, 1, now) })
		return err
	})
	return found.list(Filter{Plugin: plugin})
}
