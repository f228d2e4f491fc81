PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)

# Without its documentation generator, urfave/cli adds far less to each start.
TAGS := urfave_cli_no_docs
BUILD := CGO_ENABLED=0 go build -trimpath -tags $(TAGS) -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build install demo test test-real test-windows bench docs lint

build:
	$(BUILD) -o bin/nvshim ./cmd/nvshim

install: build
	install -D -m 755 bin/nvshim "$(DESTDIR)$(PREFIX)/bin/nvshim"

demo: build
	testdata/demo/run bin/nvshim

test:
	go test -tags $(TAGS) ./...

test-real:
	go test -tags $(TAGS),real -count=1 -timeout 75m ./...

bench:
	go test -tags $(TAGS),real -run '^$$' -bench . -benchtime 1x -timeout 60m ./...

docs:
	go test -tags $(TAGS) ./patches -run TestReference -update

test-windows:
	testdata/wine

lint:
	golangci-lint run
	ruff check --no-cache testdata
	git ls-files -z '*.py' | xargs -0 -n 1 mypy --strict --ignore-missing-imports --cache-dir /dev/null
	shellcheck .ci/run testdata/lab testdata/demo/run testdata/bench/capped testdata/bench/timed testdata/wine
	GOOS=linux go vet -tags real ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=windows GOARCH=arm64 go vet ./...

include dist.mk
