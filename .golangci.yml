version: "2"
run:
  build-tags: [real]
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [licence]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
