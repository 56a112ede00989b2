version: "2"
run:
  build-tags: [stack, browser, crashpoints, bench]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, rowserrcheck, unconvert]
  settings:
    depguard:
      rules:
        services-stay-apart:
          files: ["**/services/**", "!$test"]
          list-mode: lax
          allow: [github.com/sluice/sluice/services/exporter/internal]
          deny:
            - pkg: github.com/sluice/sluice/services
              desc: services never import each other; share through internal/
        public-packages-stand-alone:
          files: ["**/pkg/**", "!$test"]
          deny:
            - pkg: github.com/sluice/sluice/internal
              desc: pkg/ never imports internal/
        events-use-the-standard-library:
          files: ["**/pkg/events/**", "!$test"]
          allow: [$gostd]
  exclusions:
    # Unchecked Close, Remove and Print errors. Code that writes a file checks its Close itself.
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
