package rollout

import "context"

// RevertPackage calls undo, which puts a package's earlier files back, and then
// switches the game to those plugins. The files stay whether or not they run.
func (r *Rollouts) RevertPackage(ctx context.Context, undo func() (pkg Package, historyID int64, err error)) (PackageOutcome, error) {
	return inTurn(ctx, r, func() (out PackageOutcome, err error) {
		if _, err := r.finishAbandoned(ctx); err != nil {
			return out, err
		}
		pkg, id, err := undo()
		if err != nil || len(pkg.Plugins)+len(pkg.Dropped) == 0 {
			return PackageOutcome{HistoryID: id}, err
		}
		ctx = context.WithoutCancel(ctx) // the files have changed already
		before, err := r.Link.Plugins(ctx)
		if err != nil {
			return PackageOutcome{HistoryID: id, Unreached: err}, nil
		}
		var starting []string
		for _, m := range pkg.Plugins {
			if !r.isOff(m, Find(before, m.File)) {
				starting = append(starting, m.File)
			}
		}
		out, after, err := r.tryPackage(ctx, pkg, len(starting) > 0, before, starting)
		for _, start := range out.Starts {
			_, _ = r.remember(start, nil)
		}
		out.HistoryID, out.Unreached, out.Stopped = id, err, stopped(before, after, "")
		return out, nil
	})
}
