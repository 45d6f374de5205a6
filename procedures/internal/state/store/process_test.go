package store

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// childDir makes the test binary a process that creates databases under the folder named.
const childDir = "SM_MCP_TEST_STORE_CHILD"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		createDatabases(dir, os.Args[1])
		return
	}
	goleak.VerifyTestMain(m)
}

// createDatabases prints each database's number before it opens it.
func createDatabases(dir, count string) {
	total, _ := strconv.Atoi(count)
	for n := range total {
		fmt.Println(n)
		db, err := Open(context.Background(), filepath.Join(dir, strconv.Itoa(n)))
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		_ = db.Close()
	}
}

func child(t *testing.T, dir string, databases int) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], strconv.Itoa(databases))
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	cmd.Stderr = t.Output()
	return cmd
}

func checkWhole(t *testing.T, dir string) {
	t.Helper()
	const schema = `SELECT group_concat(sql ORDER BY name) FROM sqlite_schema`
	const versions = `SELECT group_concat(version_id ORDER BY id) FROM goose_db_version`
	db, clean := open(t, dir), open(t, t.TempDir())
	for _, query := range []string{schema, versions, `PRAGMA integrity_check`, `PRAGMA journal_mode`} {
		if got, want := scalar[string](t, db, query), scalar[string](t, clean, query); got != want {
			t.Errorf("%s = %q, want %q", query, got, want)
		}
	}
}

func TestManyProcessesMigrateAtOnce(t *testing.T) {
	t.Parallel()
	const processes, databases = 4, 3
	dir := t.TempDir()
	var children []*exec.Cmd
	for range processes {
		cmd := child(t, dir, databases)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		children = append(children, cmd)
	}
	for _, cmd := range children {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	for n := range databases {
		checkWhole(t, filepath.Join(dir, strconv.Itoa(n)))
	}
}

func TestKillDuringMigration(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 6 {
		dir := t.TempDir()
		cmd := child(t, dir, 1000)
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(stdout)
		if !lines.Scan() {
			t.Fatal("the child opened no database")
		}
		// The child does nothing but migrate, so the delay only picks the step that is cut.
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		_ = cmd.Process.Kill()
		cut := lines.Text()
		for lines.Scan() {
			cut = lines.Text()
		}
		_ = cmd.Wait()
		checkWhole(t, filepath.Join(dir, cut))
	}
}
