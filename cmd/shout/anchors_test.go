package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

var (
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	anchorLink  = regexp.MustCompile(`\]\(([^):#]*)#([^)]*)\)`)
)

// anchorsOf returns the anchors that GitHub gives the headings of a page.
func anchorsOf(page string) []string {
	for _, block := range codeBlocks(page) {
		page = strings.Replace(page, block.text, "", 1)
	}
	var anchors []string
	for _, heading := range headingLine.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsAnchors(t *testing.T) {
	for _, path := range append(pages(), filepath.Join(testenv.Root(), "CHANGELOG.md")) {
		for _, link := range anchorLink.FindAllStringSubmatch(testenv.Read(path), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if !slices.Contains(anchorsOf(testenv.Read(target)), link[2]) {
				t.Errorf("%s links to %s#%s, which has no such heading", path, link[1], link[2])
			}
		}
	}
}
