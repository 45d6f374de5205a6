package setup

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An instance is one server that may be running from a game's folder.
type instance struct {
	serverCfg string // its servercfgfile
	launch    launch // empty unless LinuxGSM starts it
	startup   run
}

// password prefers the cfg files, which run after the command line.
func (in instance) password() setting {
	return cmp.Or(in.startup.get("rcon_password"), in.launch.get("rcon_password"))
}

// port is 0 if no file gives one.
func (in instance) port() (port int, file string) {
	found := cmp.Or(in.launch.get("port"), in.launch.get("hostport"), in.startup.get("hostport"))
	return portIn(found.value), found.file
}

func portIn(text string) int {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}

func (in instance) hasPort(port int) bool {
	own, _ := in.port()
	return own != 0 && own == port
}

func (in instance) agreesWith(other instance) bool {
	port, _ := in.port()
	otherPort, _ := other.port()
	return in.password().value == other.password().value && port == otherPort
}

func (in instance) String() string {
	var facts []string
	if in.launch.confirmed {
		facts = append(facts, "LinuxGSM's script "+in.launch.script)
	}
	if port, _ := in.port(); port != 0 {
		facts = append(facts, fmt.Sprint("port ", port))
	}
	if len(facts) == 0 {
		return in.serverCfg
	}
	return fmt.Sprintf("%s (%s)", in.serverCfg, strings.Join(facts, ", "))
}

// instances are what the files of one game's folder suggest.
type instances struct {
	// all has each cfg file that could be a server's own.
	all []instance
	// likely are those of them that something is known to start, or else all. It is never empty.
	likely []instance
}

func findInstances(ctx context.Context, cfgs *cfgFiles, gameRoot string) (found instances) {
	add := func(serverCfg string, l launch) {
		if l.script != "" || !slices.ContainsFunc(found.all, func(in instance) bool { return in.serverCfg == serverCfg }) {
			found.all = append(found.all, instance{serverCfg, l, cfgs.startup(ctx, serverCfg)})
		}
	}
	for _, l := range linuxGSMLaunches(ctx, cfgs.machine, gameRoot) {
		if serverCfg := cfgName(cmp.Or(l.options["servercfgfile"], defaultServerCfg)); l.confirmed || cfgs.open(ctx, serverCfg).file != "" {
			add(serverCfg, l)
		}
	}
	for _, name := range cfgsWithPassword(ctx, cfgs) {
		add(name, launch{})
	}

	found.likely = slices.DeleteFunc(slices.Clone(found.all), func(in instance) bool { return !in.launch.confirmed })
	if len(found.likely) > 0 {
		return found
	}
	underLinuxGSM := path.Base(path.Dir(gameRoot)) == linuxGSMInstall ||
		slices.ContainsFunc(found.all, func(in instance) bool { return isNamedByLinuxGSM(in.serverCfg) })
	found.likely = found.all
	if len(found.all) == 0 || !underLinuxGSM && cfgs.open(ctx, defaultServerCfg).file != "" {
		found.likely = []instance{{serverCfg: defaultServerCfg, startup: cfgs.startup(ctx, defaultServerCfg)}}
	}
	return found
}

func isNamedByLinuxGSM(serverCfg string) bool { return strings.HasPrefix(serverCfg, "tf2server") }

// cfgsWithPassword names the files that lead to an RCON password, without those that are only a part of another.
func cfgsWithPassword(ctx context.Context, cfgs *cfgFiles) (names []string) {
	parts := cfgs.startup(ctx, "autoexec.cfg").execs
	for _, name := range cfgs.topLevel(ctx) {
		if r := cfgs.run(ctx, name); r.get("rcon_password").value != "" {
			names, parts = append(names, name), append(parts, r.execs[1:]...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return name != defaultServerCfg && !isNamedByLinuxGSM(name) && slices.Contains(parts, strings.ToLower(name))
	})
}

// several reports whether more than one server seems to run from the folder.
func (found instances) several() bool { return len(disagreeing(found.likely, found.likely[0])) > 0 }

func disagreeing(among []instance, with instance) []instance {
	return slices.DeleteFunc(slices.Clone(among), with.agreesWith)
}

func listOf(list []instance, separator string) string {
	names := make([]string, len(list))
	for i, in := range list {
		names[i] = in.String()
	}
	return strings.Join(names, separator)
}

// chooseInstance finds the instance that the user means, and never guesses among those that disagree.
func (g *Game) chooseInstance(ctx context.Context) (instance, error) {
	choices := g.instances.likely
	if g.hints.ServerCfg != "" {
		name, err := g.toldServerCfg(ctx)
		if err != nil {
			return instance{}, err
		}
		choices = slices.DeleteFunc(slices.Clone(g.instances.all), func(in instance) bool { return in.serverCfg != name })
		if len(choices) == 0 {
			return instance{serverCfg: name, startup: g.cfgs.startup(ctx, name)}, nil
		}
	}
	if onPort := slices.DeleteFunc(slices.Clone(choices), func(in instance) bool { return !in.hasPort(g.hints.RCONPort) }); len(onPort) > 0 {
		choices = onPort
	}
	if len(disagreeing(choices, choices[0])) > 0 {
		return instance{}, fmt.Errorf("these files in %s/cfg disagree on the RCON password or port:\n  %s\n"+
			"Name the one that your server runs with --server-cfg, or its port with --rcon-port. Give each instance a config of its own",
			g.Root, listOf(choices, "\n  "))
	}
	return choices[0], nil
}

// toldServerCfg takes the file as exec would, or as a path from the game's folder, or whole.
func (g *Game) toldServerCfg(ctx context.Context) (string, error) {
	names := []string{g.hints.ServerCfg}
	if fromRoot, inside := pathFrom(g.Root, g.hints.ServerCfg); inside {
		_, fromCfg, _ := strings.Cut(fromRoot, "cfg/")
		names = append(names, fromCfg)
	}
	for _, name := range names {
		if name != "" && g.cfgs.open(ctx, name).file != "" {
			return cfgName(name), nil
		}
	}
	return "", fmt.Errorf("--server-cfg: there is no %s in %s/cfg; the files with an RCON password are: %s",
		cfgName(g.hints.ServerCfg), g.Root, cmp.Or(listOf(g.instances.all, ", "), "none"))
}

// closestTo returns the instance that a config is most likely for.
func (found instances) closestTo(port int, password string) instance {
	score := func(in instance) (points int) {
		if in.hasPort(port) {
			points += 2
		}
		if password != "" && in.password().value == password {
			points++
		}
		return points
	}
	return slices.MaxFunc(slices.Concat(found.likely, found.all), func(a, b instance) int { return score(a) - score(b) })
}
