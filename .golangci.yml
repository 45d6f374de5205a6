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
    - forbidigo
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
    rules:
      # A handler is documented by the description beside it, and a test helper by its name.
      - path: procedures/internal/(tools|apptest)/
        linters: [revive]
        text: "^exported: "
      # What deals only with this machine's files: our config, keys and dataDir, the compiler, and tests.
      - linters: [forbidigo]
        path: _test\.go$|^(cmd|transport|plugin/(plugintest|internal/rcon))/|^procedures/(config_\w+|stand_in)\.go$
      - linters: [forbidigo]
        path: ^procedures/internal/(apptest|gamefs/(local|remotetest|gamefstest)|pawn/(spcomp|mirror)|state/(ledger|store))/
      - linters: [forbidigo]
        path: ^procedures/internal/(gamefs/(remote/refusal|sftp/signin)|tools/server/power_command)\.go$
      - linters: [forbidigo]
        path: ^procedures/internal/(workspace/spool|pawn/packages/(packages|uploads|archive/formats))\.go$
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Open\w*|Create\w*|Read(File|Dir|link)|WriteFile|L?[sS]tat|Mkdir\w*|Remove\w*|Rename|L?[cC]h(mod|own|times)|Symlink|Link|Truncate|DirFS|CopyFS)$
          msg: a game's files may be on another machine, so go through gamefs or workspace
        - pattern: ^filepath\.(Walk\w*|Glob|EvalSymlinks)$
          msg: a game's files may be on another machine, so go through gamefs or workspace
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
        # Inside procedures, each folder may import those after it. No group of tools imports another.
        tools:
          list-mode: lax
          files: ["${base-path}/procedures/internal/tools/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game$
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: &inside
            - pkg: github.com/sourcemod-mcp/sourcemod-mcp/procedures
              desc: see the layout in docs/development.md
        game:
          list-mode: lax
          files: ["${base-path}/procedures/internal/game/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        pawn:
          list-mode: lax
          files: ["${base-path}/procedures/internal/pawn/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        telemetry:
          list-mode: lax
          files: ["${base-path}/procedures/internal/telemetry/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        workspace:
          list-mode: lax
          files: ["${base-path}/procedures/internal/workspace/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        gamefs:
          list-mode: lax
          files: ["${base-path}/procedures/internal/gamefs/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        engine-and-state:
          list-mode: lax
          files: ["${base-path}/procedures/internal/engine/**", "${base-path}/procedures/internal/state/**", "!$test"]
          allow:
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine
            - github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state
          deny: *inside
        # Whatever shows text can mask it without linking the database.
        secret:
          list-mode: lax
          files: ["${base-path}/procedures/internal/state/secret/**"]
          deny: *inside
        plugin:
          list-mode: lax
          files: ["${base-path}/plugin/**"]
          allow: [github.com/sourcemod-mcp/sourcemod-mcp/plugin]
          deny: *ours
