package spcomp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxLookups bounds the files that one compile asks a remote server for.
const maxLookups = 20_000

// A Mirror has local copies of a remote server's files.
type Mirror interface {
	// Dir holds the copies.
	Dir() string
	// Local returns where a remote path's copy belongs, and any other path as it is. Origin undoes that.
	Local(abs string) string
	Origin(file string) (abs string, isCopy bool)
	// Update makes copies match the server's files.
	Update(ctx context.Context, copies ...string) error
}

// local returns where the compiler finds a path.
func (c *Compiler) local(abs string) string {
	if c.Mirror == nil {
		return abs
	}
	return c.Mirror.Local(abs)
}

func (c *Compiler) isCopy(file string) bool {
	if c.Mirror == nil {
		return false
	}
	_, isCopy := c.Mirror.Origin(file)
	return isCopy
}

func (c *Compiler) buildFromMirror(ctx context.Context, bin, work string, job Job) (Build, error) {
	if c.local(job.Source) != job.Source && !isSourceName(job.Source) { // it is not copied, and so would seem to be missing
		return refused(Diagnostic{File: job.Source, Message: notSource}), nil
	}
	job, err := c.stage(ctx, job, work)
	if err != nil {
		return Build{}, err
	}
	build, err := c.build(ctx, bin, work, job)
	if err != nil {
		return Build{}, err
	}
	build.Warnings = append(c.checkVersion(ctx, bin, work), build.Warnings...)
	return c.asOnServer(build), nil
}

// stage returns the job as it is on this machine, once the mirror has every file that it may read.
func (c *Compiler) stage(ctx context.Context, job Job, work string) (Job, error) {
	job.Source, job.IncludeDirs = c.local(job.Source), slices.Clone(job.IncludeDirs)
	for i, dir := range job.IncludeDirs {
		job.IncludeDirs[i] = c.local(dir)
	}
	s := c.searchFor(ctx, job, work)
	// The copies from last time tell which files are likely to be needed, so mostly one round asks for all.
	for asked := map[string]bool{}; ; {
		wanted := slices.DeleteFunc(s.consulted(job.Source, s.prelude), func(file string) bool { return asked[file] || !c.isCopy(file) })
		if len(wanted) == 0 {
			return job, nil
		}
		for _, file := range wanted {
			asked[file] = true
		}
		if len(asked) > maxLookups {
			return job, router.Errorf(router.PayloadTooLarge, "the source leads to more than %d files that might be included", maxLookups)
		}
		if err := c.Mirror.Update(ctx, wanted...); err != nil {
			return job, err
		}
	}
}

// consulted returns the files, and each path that spcomp would try for what they include, whether or not it exists.
func (s search) consulted(files ...string) []string {
	tried, read := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		tried[file] = true
	}
	for i := 0; i < len(files); i++ {
		if read[files[i]] || !isSourceName(files[i]) || !isUsable(files[i]) {
			continue
		}
		read[files[i]] = true
		content, _ := os.ReadFile(files[i]) // spcomp reports a file that cannot be read
		text := string(content)
		for _, at := range includeDirective.FindAllStringIndex(text, -1) {
			name, nearby := includeName(text[at[1]:])
			for _, file := range s.candidates(strings.ReplaceAll(name, `\`, "/"), files[i], nearby) {
				file = filepath.Clean(file)
				if tried[file] = true; isUsable(file) {
					files = append(files, file)
					break
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(tried)), func(file string) bool { return !isSourceName(file) })
}

// asOnServer names each copy in a build by the server's path.
func (c *Compiler) asOnServer(build Build) Build {
	for _, list := range [][]Diagnostic{build.Errors, build.Warnings} {
		for i := range list {
			list[i].File, _ = c.Mirror.Origin(list[i].File)
		}
	}
	build.Raw = strings.ReplaceAll(build.Raw, c.Mirror.Dir(), "")
	return build
}

// fromSource makes the paths of copies relative. Stack traces show a path as it was given, and ours means nothing on the server.
func (c *Compiler) fromSource(job Job, dirs []string) (Job, []string) {
	if !c.isCopy(job.Source) {
		return job, dirs
	}
	dirs = slices.Clone(dirs)
	for i, dir := range dirs {
		// A path that climbs passes only through folders that exist, as they hold the source.
		if rel, err := filepath.Rel(filepath.Dir(job.Source), dir); err == nil && c.isCopy(dir) {
			dirs[i] = rel
		}
	}
	job.Source = besideUs(job.Source)
	return job, dirs
}

func besideUs(file string) string {
	name := filepath.Base(file)
	if strings.HasPrefix(name, "-") { // it would be taken for an option
		return "./" + name
	}
	return name
}

// NameInTraces returns how stack traces name a [Job.Source].
func (c *Compiler) NameInTraces(source string) string {
	if c.local(source) != source {
		return besideUs(source)
	}
	return source
}

var (
	compilerVersion = regexp.MustCompile(`SourcePawn Compiler 1\.(\d+)`)
	includesVersion = regexp.MustCompile(`#define\s+SOURCEMOD_V_MINOR\s+(\d+)`)
)

// serverBranch is the N of the server's SourceMod 1.N, going by the copy of its includes, or 0.
func (c *Compiler) serverBranch() int {
	text, _ := os.ReadFile(c.versionInclude()) // a server need not have its includes
	return numberIn(includesVersion, string(text))
}

func (c *Compiler) versionInclude() string {
	return filepath.Join(c.local(c.ScriptingDir), "include", "version.inc")
}

func numberIn(pattern *regexp.Regexp, text string) (n int) {
	if match := pattern.FindStringSubmatch(text); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// whichPackage says where to get the compiler for a remote server.
func (c *Compiler) whichPackage() string {
	sourceMod := "the server's version of SourceMod"
	if branch := c.serverBranch(); branch != 0 {
		sourceMod = fmt.Sprintf("SourceMod 1.%d", branch)
	}
	return fmt.Sprintf("download the package of %s for this machine's system from https://www.sourcemod.net/downloads.php, unpack it, "+
		"and give its addons/sourcemod/scripting/spcomp64 (or spcomp) as compiler.spcompBin in the config, or repeat `init` with --force --spcomp PATH", sourceMod)
}

func (c *Compiler) noLocalCompiler(ctx context.Context) error {
	_ = c.Mirror.Update(ctx, c.versionInclude()) // the advice is still of use without the version
	missing := "no compiler is set"
	if c.Bin != "" {
		missing = "there is no compiler that can be run at " + c.Bin
	}
	return router.Errorf(router.PreconditionFailed, "%s, and a remote server's own is never run here: %s", missing, c.whichPackage())
}

// TooNew starts the warning for a compiler whose plugins a remote server may refuse.
const TooNew = "the compiler is newer than the server"

func (c *Compiler) checkVersion(ctx context.Context, bin, work string) []Diagnostic {
	banner, _, _ := run(ctx, timeLimit, bin, work, nil) // with no source it prints its version, and fails
	ours, theirs := numberIn(compilerVersion, banner), c.serverBranch()
	if theirs == 0 || ours <= theirs {
		return nil
	}
	return []Diagnostic{{Severity: "warning", Message: fmt.Sprintf("%s (1.%d), so the game may refuse the plugin: %s", TooNew, ours, c.whichPackage())}}
}
