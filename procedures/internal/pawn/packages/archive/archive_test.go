package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Each file holds its own name.
func zipOf(mode fs.FileMode, names ...string) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range names {
		header := &zip.FileHeader{Name: name}
		header.SetMode(mode | 0o644)
		file, _ := w.CreateHeader(header)
		fmt.Fprint(file, name)
	}
	w.Close()
	return packed.Bytes()
}

func tarOf(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, header := range headers {
		if header.Typeflag == 0 && header.Size == 0 {
			header.Size = int64(len(header.Name))
		}
		_ = w.WriteHeader(&header)
		fmt.Fprint(w, header.Name)
	}
	w.Close()
	zipped.Close()
	return packed.Bytes()
}

func bothOf(names ...string) [][]byte {
	var headers []tar.Header
	for _, name := range names {
		headers = append(headers, tar.Header{Name: name})
	}
	return [][]byte{zipOf(0, names...), tarOf(headers...)}
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || router.AsError(err).Code == router.Internal || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestNamesAreCleanedAndClutterIsLeftOut(t *testing.T) {
	for _, packed := range bothOf("./plugins/a.smx", `cfg\b.cfg`, ".git/HEAD", "__MACOSX/plugins/._a.smx") {
		a, err := Unpack(t.Context(), t.TempDir(), "download", bytes.NewReader(packed), fmt.Sprintf("%X", sha256.Sum256(packed)))
		if err != nil || len(a.Files) != 2 || a.Files[0].Name != "plugins/a.smx" || a.Files[1].Name != "cfg/b.cfg" {
			t.Fatalf("%+v, %v", a, err)
		}
		if data, _ := a.Files[1].Content.Load(100); string(data) != `cfg\b.cfg` {
			t.Errorf("the file holds %q", data)
		}
	}
}

func TestRefusals(t *testing.T) {
	numbered := func(format string, n int) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprintf(format, i))
		}
		return names
	}
	whole := tarOf(tar.Header{Name: "a"})
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6]++
	for want, archives := range map[string][][]byte{
		"leaves the game's folder": slices.Concat(bothOf("a/../../b"), bothOf("/etc/b"), bothOf(`..\b`), bothOf("C:/b")),
		"differ only in case":      slices.Concat(bothOf("a.smx", "A.smx"), bothOf("cfg/a", "CFG/b")),
		"a file and a folder":      slices.Concat(bothOf("a", "a/b"), bothOf("a/b", "a")),
		"in it twice":              bothOf("a", "./a"),
		"not safe on every system": slices.Concat(bothOf("ab:stream"), bothOf("spcomp.exe./x"), bothOf("cfg/NUL.cfg"), bothOf("a\nb")),
		"not UTF-8":                bothOf("caf\xe9"),
		"is a link": {
			zipOf(fs.ModeSymlink, "a"), tarOf(tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), tarOf(tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}),
		},
		"neither a file nor a folder": {tarOf(tar.Header{Name: "a", Typeflag: tar.TypeFifo})},
		"more than 5000 files":        {zipOf(0, numbered("%d", MaxFiles+1)...)},
		"more than 20000 entries":     bothOf(numbered(".%d", maxEntries+1)...),
		"too many entries":            {zipOf(0, numbered(".%0400d", maxEntries/2)...)},
		"more than 1024 MiB":          {tarOf(tar.Header{Name: "a", Size: MaxBytes + 1})},
		"is damaged":                  {whole[:len(whole)/2], flipped, zipOf(0, "a")[:40]},
		"is not a .zip":               {[]byte("<html>Sign in</html>"), nil},
	} {
		if testing.Short() && want == "more than 5000 files" { // it makes them all first
			continue
		}
		for _, packed := range archives {
			_, err := Unpack(t.Context(), t.TempDir(), "shop.zip", bytes.NewReader(packed), "")
			expectRefusal(t, err, want)
		}
	}
	_, err := Unpack(t.Context(), t.TempDir(), "shop.zip", bytes.NewReader(whole), strings.Repeat("0", 64))
	expectRefusal(t, err, fmt.Sprintf("its sha256 is %x", sha256.Sum256(whole)))
}

func TestDownload(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent without TLS") }))
	defer plain.Close()
	packed, routes := tarOf(tar.Header{Name: "plugins/a.smx"}), http.NewServeMux()
	routes.Handle("/shop-1.0.tgz", http.RedirectHandler("/blob", http.StatusFound))
	routes.Handle("/downgrade", http.RedirectHandler(plain.URL, http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.HandleFunc("/blob", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Disposition", r.FormValue("disposition"))
		_, _ = w.Write(packed)
	})
	routes.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") })
	server := httptest.NewTLSServer(routes)
	defer server.Close()

	for address, name := range map[string]string{"/shop-1.0.tgz": "shop-1.0.tgz", "/blob?disposition=attachment%3Bfilename=%22../hats.tgz%22": "hats.tgz"} {
		a, err := Download(t.Context(), server.Client().Transport, t.TempDir(), server.URL+address, fmt.Sprintf("%x", sha256.Sum256(packed)))
		if err != nil || a.Name != name || len(a.Files) != 1 {
			t.Errorf("%s: %+v, %v", address, a, err)
		}
	}
	for address, want := range map[string]string{
		plain.URL:                 "https://",
		server.URL + "/downgrade": "not HTTPS",
		server.URL + "/loop":      "more than 10 times",
		server.URL + "/absent":    "404 Not Found",
		server.URL + "/cut":       "could not be read to its end",
		strings.Replace(server.URL, "//", "//ann:secret@", 1): "no user name or password",
	} {
		_, err := Download(t.Context(), server.Client().Transport, t.TempDir(), address, "")
		expectRefusal(t, err, want)
	}
	_, err := Download(t.Context(), nil, t.TempDir(), server.URL+"/blob", "")
	expectRefusal(t, err, "certificate")
}

func FuzzUnpack(f *testing.F) {
	for _, packed := range bothOf("plugins/a.smx", "cfg/a.cfg") {
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		a, err := Unpack(t.Context(), t.TempDir(), "shop.zip", bytes.NewReader(packed), "")
		if err != nil {
			expectRefusal(t, err, "refused")
		}
		for _, file := range a.Files {
			if !fs.ValidPath(file.Name) || strings.ContainsAny(file.Name, `:\`) {
				t.Errorf("%q was let through", file.Name)
			}
		}
	})
}
