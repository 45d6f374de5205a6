package keyvalues

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// judge parses translations/tN.phrases.txt with SMC, and then as a phrase file, whose faults are logged.
const judge = `#include <sourcemod>
public void OnPluginStart() { RegServerCmd("judge", Judge); }
Action Judge(int args)
{
	char path[PLATFORM_MAX_PATH];
	BuildPath(Path_SM, path, sizeof(path), "verdicts.txt");
	File verdicts = OpenFile(path, "w");
	SMCParser parser = new SMCParser();
	for (int i = 0; i < GetCmdArgInt(1); i++)
	{
		int line;
		BuildPath(Path_SM, path, sizeof(path), "translations/t%d.phrases.txt", i);
		SMCError error = parser.ParseFile(path, line);
		verdicts.WriteLine("%d %d", error, line);
		Format(path, sizeof(path), "t%d.phrases", i);
		LoadTranslations(path);
	}
	delete verdicts;
	PrintToServer("judged");
	return Plugin_Handled;
}`

// stockFiles returns SourceMod's own KeyValues files that are small, and checks that none of any size has a fault.
func stockFiles(t *testing.T, sourcemod string) (texts []string) {
	t.Helper()
	checked := 0
	err := filepath.WalkDir(sourcemod, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(file) != ".txt" && filepath.Ext(file) != ".cfg" {
			return err
		}
		data, err := os.ReadFile(file)
		if fault := Check(file, data); fault != nil {
			t.Errorf("%s: %v", file, fault)
		}
		if checked++; len(data) < 4000 && Check(file, append(data, "\n}\n"...)) != nil {
			texts = append(texts, string(data))
		}
		return err
	})
	t.Logf("%d stock files, of which %d are small", checked, len(texts))
	if err != nil || len(texts) < 10 {
		t.Fatal("too few stock files were read:", err)
	}
	return texts
}

// damage makes one slip of the kind that a person makes.
func damage(random *rand.Rand, text string) string {
	slips := []string{`"`, "{", "}", "\n", " x", ` "x"`, "//", "/*", "*/", "/", ";", `\`, "\r", ":", "2"}
	at := random.IntN(len(text))
	if random.IntN(2) == 0 {
		return text[:at] + slips[random.IntN(len(slips))] + text[at:]
	}
	at += max(0, strings.IndexAny(text[at:], slips[random.IntN(4)]))
	return text[:at] + text[at+1:]
}

func TestLiveSourceModFindsTheSameFaults(t *testing.T) {
	plugintest.RequireMock(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	sourcemod := filepath.Join(game.GameDir, "addons", "sourcemod")
	stock, random := stockFiles(t, sourcemod), rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 1500)
	for i := range texts {
		texts[i] = damage(random, stock[random.IntN(len(stock))])
		if err := os.WriteFile(filepath.Join(sourcemod, "translations", fmt.Sprintf("t%d.phrases.txt", i)), []byte(texts[i]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	game.Install("judge", judge)
	game.Load("judge")
	game.Console(fmt.Sprint("sv_logecho 0; judge ", len(texts)))
	game.WaitForOutput("judged")

	verdicts, log := strings.Split(readAll(t, sourcemod, "verdicts.txt"), "\n"), readAll(t, sourcemod, "logs/errors_*.log")
	broken := 0
	for i, text := range texts {
		var code, line int
		if _, err := fmt.Sscan(verdicts[i], &code, &line); err != nil {
			t.Fatal(err)
		}
		text = strings.TrimPrefix(text, textfile.BOM)
		fault := parseSMC(text, nil)
		// At the end of a file SourceMod names its last line, and we name the line that was left open.
		atEnd := line > strings.Count(text, "\n")
		if stops := fault != nil && !fault.Tolerated; stops != (code != 0) || stops && !atEnd && fault.Line != line {
			t.Errorf("SourceMod gives error %d on line %d, and we give %v, for:\n%s", code, line, fault, text)
		} else if stops {
			broken++
		}
		name := fmt.Sprintf(`translation file "t%d.phrases.txt"`, i)
		fault = parseSMC(text, &phrases{})
		if fatal := strings.Contains(log, "parsing "+name); fatal != (fault != nil && !fault.Tolerated) || fault == nil && strings.Contains(log, name) {
			t.Errorf("as the phrase file %d, fatal is %v, and we give %v, for:\n%s", i, fatal, fault, text)
		}
	}
	if t.Logf("%d of %d are broken", broken, len(texts)); broken < len(texts)/4 {
		t.Error("that is too few to prove much")
	}
}

func readAll(t *testing.T, dir, pattern string) (text string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}
