version: "2"
run:
  build-tags: [stack, browser, crashpoints, bench, pin, samples]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, rowserrcheck, unconvert]
  settings:
    depguard:
      rules:
        services-stay-apart:
          files: ["**/services/applier/**", "**/services/notifier/**", "!$test"]
          deny: &other-services
            - pkg: github.com/sluice/sluice/services
              desc: services never import each other; share through internal/
        ingest-stays-apart:
          files: ["**/services/ingest/**", "!$test"]
          list-mode: lax
          allow: [github.com/sluice/sluice/services/ingest]
          deny: *other-services
        the-reader-stays-apart:
          files: ["**/services/reader/**", "!$test"]
          list-mode: lax
          allow: [github.com/sluice/sluice/services/reader]
          deny: *other-services
        the-exporter-stays-apart:
          files: ["**/services/exporter/**", "!$test"]
          list-mode: lax
          allow: [github.com/sluice/sluice/services/exporter]
          deny: *other-services
        the-readers-core-knows-no-http:
          files: ["**/services/reader/*.go", "**/services/reader/internal/**", "!**/httpreply/**", "!$test"]
          deny:
            - pkg: net/http
              desc: a protocol belongs in an adapter
            - pkg: github.com/danielgtaylor/huma
              desc: a protocol belongs in an adapter
            - pkg: github.com/sluice/sluice/internal/httpapi
              desc: a protocol belongs in an adapter
        adapters-know-no-store:
          files: ["**/services/reader/apollo/**", "**/services/reader/nacos/**", "**/services/reader/spring/**", "!$test"]
          deny:
            - pkg: github.com/sluice/sluice/internal/store
              desc: an adapter reads through the reader, which checks grants and records reveals
        public-packages-stand-alone:
          files: ["**/pkg/**", "!$test"]
          deny:
            - pkg: github.com/sluice/sluice/internal
              desc: pkg/ never imports internal/
        events-use-the-standard-library:
          files: ["**/pkg/events/**", "!$test"]
          allow: [$gostd]
        the-model-imports-only-events:
          files: ["**/internal/model/**"]
          list-mode: lax
          allow: [github.com/sluice/sluice/pkg/events]
          deny:
            - pkg: github.com/sluice/sluice
              desc: every layer shares the model, so it depends on none of them
        layers-are-pure:
          files: ["**/internal/layers/**"]
          list-mode: lax
          allow: [github.com/sluice/sluice/internal/model]
          deny:
            - pkg: github.com/sluice/sluice
              desc: its callers give it what is stored
        plans-know-no-store-or-format:
          files: ["**/internal/plan/**", "**/internal/batch/**"]
          deny:
            - pkg: github.com/sluice/sluice/internal/store
              desc: a plan sees stored items only through plan.Stored
            - pkg: github.com/sluice/sluice/internal/input
              desc: a plan sees its input only as model.Changes
        plan-does-no-io:
          files: ["**/internal/plan/**"]
          deny:
            - pkg: github.com/sluice/sluice/internal/blobs
              desc: package batch stores plans
            - pkg: github.com/sluice/sluice/internal/batch
              desc: data goes from plan to batch
            - pkg: gocloud.dev
              desc: package batch stores plans
        inputs-only-yield-changes:
          files: ["**/internal/input/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice/sluice/internal/document
            - github.com/sluice/sluice/internal/input
            - github.com/sluice/sluice/internal/layers
            - github.com/sluice/sluice/internal/model
            - github.com/sluice/sluice/internal/secret/credential
          deny:
            - pkg: github.com/sluice/sluice
              desc: an input knows the model and nothing that comes after it
        the-store-words-nothing:
          files: ["**/internal/store/**"]
          deny:
            - pkg: github.com/sluice/sluice/internal/view
              desc: the store asks its Reporter
            - pkg: github.com/sluice/sluice/internal/httpapi
              desc: only the edge turns an error into a status code
        the-edge-knows-no-sql:
          files: ["**/internal/httpapi/**"]
          deny:
            - pkg: github.com/sluice/sluice/internal/store
              desc: the store marks its errors with those of package model
  exclusions:
    # Unchecked Close, Remove and Print errors. Code that writes a file checks its Close itself.
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
