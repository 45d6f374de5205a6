version: "3"

tasks:
  build:
    desc: Build bin/sourcemod-mcp
    env: {CGO_ENABLED: "0"}
    cmd: go build -o bin/ ./cmd/sourcemod-mcp

  test:
    desc: Run every test; those that lack a tool skip
    cmd: go test -timeout 30m ./... {{.CLI_ARGS}}

  live:
    desc: Run the tests on real SourceMod and spcomp (docs/testing.md)
    cmd: go test -count 1 -p 1 -v -run '^TestLive' ./... {{.CLI_ARGS}}

  wine:
    desc: Run the Windows build's tests under Wine (docs/testing.md)
    env: {GOOS: windows, CGO_ENABLED: "0"}
    cmd: go test -short -vet=off -timeout 30m -exec {{.WINE | default "wine-for-go"}} -skip '^TestLive' {{.CLI_ARGS | default "./..."}}

  bench:
    desc: Run the benchmarks (docs/performance.md)
    cmds:
      - go test -p 1 -timeout 1h -run '^$' -bench . -benchtime 3s ./... {{.CLI_ARGS}}
      - go test -C mcpbridge/peers -timeout 1h -run '^$' -bench . -benchtime 3s ./... {{.CLI_ARGS}}

  generate:
    desc: Rewrite the bridge plugin's digest, the generated pages of docs/ and the snapshots of the tools and the Go API
    cmds:
      - go test ./plugin -run TestTheMainSourceChangesWithItsParts -update
      - go test ./cmd/sourcemod-mcp -run 'TestToolSnapshots|TestToolsPageIsCurrent|TestReferencePagesAreCurrent|TestExportedAPI' -update
      - go test ./procedures -run TestTheToolTableIsCurrent -update

  lint:
    desc: Vet, lint and type-check the Go and JavaScript
    deps: [npm]
    cmds:
      - go mod tidy -diff
      - go vet ./...
      - golangci-lint run ./...
      - cd mcpbridge/peers && go vet ./... && golangci-lint run ./...
      - npm run --prefix transport/panel --silent check

  cross:
    desc: Check that everything builds for Windows and macOS
    cmds:
      - for: [windows, darwin]
        cmd: export CGO_ENABLED=0 GOOS={{.ITEM}} && go build ./... && go vet ./...

  npm:
    desc: Install the panel's checkers and the third-party test clients
    cmds:
      - for: [transport/panel, transport/testdata/clients]
        cmd: test {{.ITEM}}/node_modules/.package-lock.json -nt {{.ITEM}}/package-lock.json || npm ci --prefix {{.ITEM}} --no-audit --no-fund

  dist:
    desc: Build the release archives into dist/; PLATFORMS=linux/amd64 builds only that one
    vars:
      PLATFORMS: '{{.PLATFORMS | default "linux/amd64 linux/arm64 windows/amd64 windows/arm64 darwin/amd64 darwin/arm64"}}'
      VERSION: {sh: git describe --tags --always --dirty}
    cmds:
      - rm -rf dist
      - for: {var: PLATFORMS}
        task: archive
        vars: {OS: "{{dir .ITEM}}", ARCH: "{{base .ITEM}}", VERSION: "{{.VERSION}}"}

  archive:
    internal: true
    vars:
      NAME: sourcemod-mcp_{{.VERSION}}_{{.OS}}_{{.ARCH}}
    env: {CGO_ENABLED: "0", GOOS: "{{.OS}}", GOARCH: "{{.ARCH}}"}
    cmds:
      - go build -trimpath -ldflags '-s -w -X main.release={{.VERSION}}' -o dist/{{.NAME}}/ ./cmd/sourcemod-mcp
      - cp -R README.md docs dist/{{.NAME}}/
      - cd dist && {{if eq .OS "windows"}}zip -qr {{.NAME}}.zip{{else}}tar -czf {{.NAME}}.tar.gz{{end}} {{.NAME}} && rm -r {{.NAME}}
