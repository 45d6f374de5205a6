package setup

import (
	"context"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// LinuxGSM keeps the game in serverfiles, under a home folder. Each script in that
// folder starts one instance, with the shell variables of the files named after it.
const linuxGSMInstall = "serverfiles"

var (
	// The second is where LinuxGSM's Docker image has them.
	linuxGSMSettings = []string{"lgsm/config-lgsm", "config-lgsm"}
	// These stand in where _default.cfg is missing, or is from before startparameters.
	linuxGSMDefaults = map[string]string{
		"servercfg":       "${selfname}.cfg",
		"startparameters": "-ip ${ip} -port ${port} +servercfgfile ${servercfg}",
	}

	assignment = regexp.MustCompile(`(?m)^[ \t]*(\w+)=(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s#]*))`)
	shellWord  = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	// os.Expand looks up ${$} like any variable, so that spelling keeps a dollar sign from being expanded.
	unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, "${$}")
)

// A launch is one script of LinuxGSM, and the command line that it starts the game with.
type launch struct {
	script string
	// confirmed means that the script is there. Renaming one leaves its old settings behind.
	confirmed bool
	settings  string            // the instance's own file of variables
	options   map[string]string // by name, without the + or -
}

func (l launch) get(option string) setting {
	if l.options[option] == "" {
		return setting{}
	}
	return setting{l.options[option], l.settings}
}

func linuxGSMLaunches(ctx context.Context, m machine, gameRoot string) (launches []launch) {
	home := gamefs.Join(gameRoot, "../..")
	if path.Base(path.Dir(gameRoot)) != linuxGSMInstall {
		return nil
	}
	scripts := m.names(ctx, home)
	for _, place := range linuxGSMSettings {
		for _, gameName := range m.folders(ctx, gamefs.Join(home, place)) {
			dir := gamefs.Join(home, place, gameName)
			for _, file := range m.names(ctx, dir) {
				script, isCfg := strings.CutSuffix(file, ".cfg")
				if isCfg && script != "_default" && script != "common" && !strings.HasPrefix(script, "secrets-") {
					options := parseOptions(startParameters(ctx, m, dir, script))
					launches = append(launches, launch{script, slices.Contains(scripts, script), gamefs.Join(dir, file), options})
				}
			}
		}
	}
	return launches
}

// startParameters reads a script's files in LinuxGSM's order. It takes their plain assignments, and runs nothing.
func startParameters(ctx context.Context, m machine, dir, script string) string {
	variables := map[string]string{"selfname": script, "servicename": script}
	maps.Copy(variables, linuxGSMDefaults)
	for _, name := range []string{"_default", "common", "secrets-common", script, "secrets-" + script} {
		data, _ := m.read(ctx, gamefs.Join(dir, name+".cfg")) // any of them may be absent
		assign(variables, string(data))
	}
	return expand("startparameters", variables, nil)
}

func assign(variables map[string]string, script string) {
	for _, match := range assignment.FindAllStringSubmatch(strings.TrimPrefix(script, "\ufeff"), -1) {
		variables[match[1]] = unescape.Replace(match[2]) + strings.ReplaceAll(match[3], "$", "${$}") + match[4]
	}
}

func expand(name string, variables map[string]string, expanding []string) string {
	switch {
	case name == "$":
		return name
	case slices.Contains(expanding, name):
		return ""
	}
	return os.Expand(variables[name], func(inner string) string { return expand(inner, variables, append(expanding, name)) })
}

func parseOptions(commandLine string) map[string]string {
	options := map[string]string{}
	var name string
	for _, word := range shellWord.FindAllString(commandLine, -1) {
		if word[0] == '+' || word[0] == '-' {
			name = word[1:]
			continue
		}
		if len(word) > 1 && (word[0] == '"' || word[0] == '\'') {
			word = word[1 : len(word)-1]
		}
		options[name], name = word, ""
	}
	return options
}
