package packages

import (
	"context"
)

func (p *Packages) planRemoval(ctx context.Context, name string) (*Plan, error) {
	plan, all, err := p.newPlan(ctx, name)
	if err == nil {
		_, err = all.find(name)
	}
	if err != nil {
		return nil, err
	}
	plan.Origin = plan.old.Origin
	return plan, p.finish(ctx, plan)
}

// planDropped decides about each file that the package had and is no longer to have.
func (p *Packages) planDropped(ctx context.Context, plan *Plan) error {
	stays, core := map[string]bool{}, plan.old.isCore()
	for name := range plan.next.Files {
		stays[identity(name)] = true
	}
	for _, name := range plan.old.names() {
		if stays[identity(name)] {
			continue
		}
		at, err := p.locate(ctx, plan.old, name)
		if err != nil {
			return err
		}
		fate, was := Fate{Path: at.name, Fate: kept}, plan.old.Files[name]
		switch owner := plan.owners[identity(name)]; {
		case owner != "":
			fate.Why = "it belongs to the package " + owner
		case at.version == "":
			fate.Fate, fate.Why = unchanged, "it was gone already"
		case at.path.IsLink() || at.path.IsProgram(ctx):
			fate.Why = "it is now a link, or a program that we run"
		case isPlugin(name):
			fate.Fate = deleted
		case at.version != was.Version:
			fate.Why = "it differs from the package's"
		case was.Found && (!core || isConfig(name)):
			fate.Why = "the server had it before the package did"
		default:
			fate.Fate = deleted
		}
		if fate.Fate == deleted {
			plan.edit(at, nil)
		}
		if isPlugin(name) && fate.Fate != kept {
			plan.change.Dropped = append(plan.change.Dropped, pluginOf(at.name))
		}
		plan.Fates = append(plan.Fates, fate)
	}
	return nil
}
