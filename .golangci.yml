version: "2"

run:
  timeout: 20m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sourcemod-mcp/sourcemod-mcp]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Each folder may import itself and the folders allowed here, and no other of ours.
      rules:
        router:
          list-mode: lax
          files: ["${base-path}/router/**"]
          allow: [github.com/sourcemod-mcp/sourcemod-mcp/router]
          deny: &ours
            - pkg: github.com/sourcemod-mcp/sourcemod-mcp
              desc: see the layout in docs/development.md
        mcpbridge:
          list-mode: lax
          files: ["${base-path}/mcpbridge/**", "!${base-path}/mcpbridge/peers/**"] # a module of its own
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge
            - github.com/sourcemod-mcp/sourcemod-mcp/router
          deny: *ours
        # No door imports another, but for trpc, which is served by web.
        doors:
          list-mode: lax
          files: ["${base-path}/transport/internal/door/**", "${base-path}/transport/internal/group/**", "${base-path}/transport/internal/stdio/**", "${base-path}/transport/internal/tsgen/**", "${base-path}/transport/internal/web/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge
            - github.com/sourcemod-mcp/sourcemod-mcp/router
            - github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door$
          deny: *ours
        trpc:
          list-mode: lax
          files: ["${base-path}/transport/internal/trpc/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/router
            - github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door$
            - github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web
          deny: *ours
        transport:
          list-mode: lax
          files: ["${base-path}/transport/**"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge
            - github.com/sourcemod-mcp/sourcemod-mcp/router
            - github.com/sourcemod-mcp/sourcemod-mcp/transport$
            - github.com/sourcemod-mcp/sourcemod-mcp/transport/internal
          deny: *ours
        procedures:
          list-mode: lax
          files: ["${base-path}/procedures/**"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/plugin
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures
            - github.com/sourcemod-mcp/sourcemod-mcp/router
          deny: *ours
        plugin:
          list-mode: lax
          files: ["${base-path}/plugin/**"]
          allow: [github.com/sourcemod-mcp/sourcemod-mcp/plugin]
          deny: *ours
