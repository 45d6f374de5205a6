package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

type (
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr"`
		Line    int           `xml:"line,attr,omitempty"`
		Time    string        `xml:"time,attr"`
		Failure *junitFailure `xml:"failure"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit writes one suite for each file. A run that failed with no failed test, as when none was found, gets one.
func writeJUnit(file, path string, report testReport) error {
	tests := report.Tests
	if !report.OK && report.Failed == 0 {
		tests = append(slices.Clone(tests), testResult{Name: "run_tests", File: path, Message: report.Error})
	}
	var all junitReport
	for _, test := range tests {
		all.add(test)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o755)
	}
	if err == nil {
		err = os.WriteFile(file, []byte(xml.Header+string(text)+"\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}

func (r *junitReport) add(test testResult) {
	file := filepath.ToSlash(fromWorkingFolder(test.File))
	at := slices.IndexFunc(r.Suites, func(s junitSuite) bool { return s.Name == file })
	if at < 0 {
		at, r.Suites = len(r.Suites), append(r.Suites, junitSuite{Name: file})
	}
	suite := &r.Suites[at]
	entry := junitCase{Name: test.Name, Class: file, File: file, Line: test.Line, Time: fmt.Sprintf("%.3f", test.seconds()), Output: test.Output}
	if !test.OK {
		entry.Failure = &junitFailure{Message: test.Message, Text: test.failure()}
		suite.Failures++
		r.Failures++
	}
	suite.Cases = append(suite.Cases, entry)
	suite.Tests++
	r.Tests++
}
