# From `go test -json`: each package's result, and all that a failed test or build printed.
(map(select(.Action == "fail" and .Test) | {key: "\(.Package) \(.Test)", value: true}) | from_entries) as $failed
| .[]
| select(.Output and (.Test == null or $failed["\(.Package) \(.Test)"]) and .Output != "PASS\n")
| .Output
