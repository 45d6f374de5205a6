# From `go test -json`: each skipped test with its reason, then the totals.
map(select(.Test))
| def count($action): map(select(.Action == $action)) | length;
  (group_by([.Package, .Test])[]
   | select(any(.Action == "skip"))
   | (map(.Output // empty | capture("\\.go:\\d+: (?<reason>.*)").reason) | last) as $reason
   | "\(.[0].Package | sub(".*?/sourcemod-mcp/sourcemod-mcp/"; "")) \(.[0].Test): \($reason)"),
  "\(count("pass")) passed, \(count("fail")) failed, \(count("skip")) skipped"
