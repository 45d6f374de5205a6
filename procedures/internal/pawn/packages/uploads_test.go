package packages

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnUploadIsWholeOrRefused(t *testing.T) {
	u := Uploads{Dir: t.TempDir()}
	defer u.Clear()
	id, _ := u.Begin("shop.zip", 6)
	for _, step := range []struct {
		offset      int64
		piece, says string
	}{{0, "abcd", ""}, {5, "f", "offset"}, {4, "efg", "past the file's size"}, {0, "ab", ""}} {
		if received, err := u.Add(id, step.offset, []byte(step.piece)); step.says == "" && received != 4 || step.says != "" && (err == nil || !strings.Contains(err.Error(), step.says)) {
			t.Errorf("%+v gives %d, %v", step, received, err)
		}
	}
	if _, _, err := u.open(id); err == nil || !strings.Contains(err.Error(), "4 of the 6") {
		t.Errorf("half a file opens: %v", err)
	}
	_, _ = u.Add(id, 3, []byte("def"))
	file, name, err := u.open(id)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if text, _ := io.ReadAll(file); string(text) != "abcdef" || name != "shop.zip" {
		t.Errorf("%s holds %q", name, text)
	}
}

func TestUploadsThatAreNotUsedGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := Uploads{Dir: t.TempDir()}
		wantFiles := func(want int) {
			t.Helper()
			synctest.Wait()
			if files, _ := os.ReadDir(u.Dir); len(files) != want {
				t.Errorf("there are %d files, want %d", len(files), want)
			}
		}
		var ids []string
		for range maxUploads + 1 {
			id, _ := u.Begin("shop.zip", 1)
			ids = append(ids, id)
			time.Sleep(time.Minute)
		}
		wantFiles(maxUploads)
		if _, err := u.Add(ids[0], 0, nil); !errors.Is(err, errNoUpload) {
			t.Errorf("the oldest gives %v", err)
		}
		_, _ = u.Add(ids[1], 0, nil)
		time.Sleep(uploadLifetime - time.Second)
		wantFiles(1)
		time.Sleep(time.Second)
		wantFiles(0)
	})
}
