package main

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const repository = "../.."

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
	namedPage    = regexp.MustCompile(`(?m)(?:^|[^\w/]|\.\./)(docs/[\w/-]+\.md(?:#[\w-]+)?)`)
)

// manualPages returns the README and every page under docs, as paths from the top of the repository.
func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := doublestar.Glob(os.DirFS(repository), "docs/**/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages were found: %v", err)
	}
	return append(pages, "README.md")
}

func pageText(t *testing.T, page string) string {
	t.Helper()
	return strings.ReplaceAll(fileText(t, path.Join(repository, page)), "\r\n", "\n")
}

// linksOf returns where a page's links lead within the repository, as paths from its top.
func linksOf(t *testing.T, page string) (targets []string) {
	t.Helper()
	prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(pageText(t, page), ""), "")
	for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
		switch address, err := url.Parse(link[1]); {
		case err != nil:
			t.Errorf("%s: %v", page, err)
		case address.IsAbs():
		case address.Path == "":
			targets = append(targets, page+link[1])
		default:
			targets = append(targets, path.Join(path.Dir(page), link[1]))
		}
	}
	return targets
}

// resolves tells whether a file exists, and has the heading that follows a #, spelt as GitHub spells it.
func resolves(t *testing.T, target string) bool {
	t.Helper()
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if _, err := os.Stat(path.Join(repository, file)); err != nil || !hasAnchor {
		return err == nil
	}
	headings := pageHeading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(pageText(t, file), ""), -1)
	return slices.ContainsFunc(headings, func(found []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor
	})
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		for _, target := range linksOf(t, page) {
			if !resolves(t, target) {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if !strings.HasPrefix(target, "docs/") && !strings.HasPrefix(target, "README.md") {
				t.Errorf("%s links to %s, which a release archive does not hold", page, target)
			}
		}
	}
}

func TestDocsIndexListsEveryPage(t *testing.T) {
	t.Parallel()
	const index = "docs/README.md"
	listed := append(linksOf(t, index), index, "README.md")
	for _, page := range manualPages(t) {
		if !slices.Contains(listed, page) {
			t.Errorf("%s does not link to %s", index, page)
		}
	}
}

func TestDocsThatTheCodeNamesExist(t *testing.T) {
	t.Parallel()
	named := 0
	err := fs.WalkDir(os.DirFS(repository), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case slices.Contains([]string{".go", ".js", ".html", ".sp", ".inc", ".yml"}, path.Ext(file)) || path.Dir(file) == ".ci":
			for _, mention := range namedPage.FindAllStringSubmatch(pageText(t, file), -1) {
				if named++; !resolves(t, mention[1]) {
					t.Errorf("%s names %s, which does not exist", file, mention[1])
				}
			}
		}
		return nil
	})
	if err != nil || named == 0 {
		t.Fatalf("%d pages are named: %v", named, err)
	}
}
