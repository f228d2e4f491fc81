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
	shellcheck .ci/run testdata/lab testdata/demo/run testdata/gpu/repairs/check testdata/bench/capped testdata/bench/timed testdata/wine
	GOOS=linux go vet -tags real ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=windows GOARCH=arm64 go vet ./...

# make dist: for each platform, an archive and a Python wheel of one static binary.
PLATFORMS ?= linux-amd64 linux-arm64 windows-amd64 windows-arm64
PYTHON ?= python3

STAGE := bin/dist
WHEEL := PYTHONPATH=$(STAGE)/tools $(PYTHON) -m wheel

# PEP 440 has no place for git's part of a version but after a "+": v1.2-3-gabc is 1.2+3.gabc.
WHEEL_VERSION = $(shell echo '$(VERSION)' | sed -E \
	's/^v?([0-9]+(\.[0-9]+)+)($$|-)/\1+/; /^[0-9.]+\+/!s/^/0+/; s/\+$$//; s/[^A-Za-z0-9+]+/./g' | tr A-Z a-z)

WHEEL_TAGS_linux-amd64 := manylinux2014_x86_64 manylinux_2_17_x86_64 musllinux_1_1_x86_64
WHEEL_TAGS_linux-arm64 := manylinux2014_aarch64 manylinux_2_17_aarch64 musllinux_1_1_aarch64
WHEEL_TAGS_windows-amd64 := win_amd64
WHEEL_TAGS_windows-arm64 := win_arm64

ARCHIVE_linux = tar -czf ../../../dist/$(NAME).tar.gz --owner=0 --group=0 --numeric-owner $(NAME)
ARCHIVE_windows = $(PYTHON) -m zipfile -c ../../../dist/$(NAME).zip $(NAME)

.PHONY: dist dist-start $(PLATFORMS:%=dist-%)

dist: $(PLATFORMS:%=dist-%)
	cd dist && sha256sum nvshim-* > SHA256SUMS
	rm -rf $(STAGE)

dist-start:
	rm -rf dist $(STAGE)
	mkdir -p dist
	$(PYTHON) -m pip install --quiet --target $(STAGE)/tools wheel==0.48.0

dist-%: SYSTEM = $(word 1,$(subst -, ,$*))
dist-%: NAME = nvshim-$(subst /,-,$(VERSION))-$*
dist-%: UNPACKED = $(STAGE)/$*/wheel/nvshim-$(WHEEL_VERSION)

# In the wheel the binary is itself the script, so that no Python starts in front of it.
$(PLATFORMS:%=dist-%): dist-%: dist-start
	mkdir -p $(STAGE)/$*/$(NAME) $(UNPACKED).data/scripts $(UNPACKED).dist-info
	GOOS=$(SYSTEM) GOARCH=$(word 2,$(subst -, ,$*)) $(BUILD) -o $(STAGE)/$*/$(NAME)/ ./cmd/nvshim
	cp $(STAGE)/$*/$(NAME)/* $(UNPACKED).data/scripts
	cp -R $(wildcard README.md docs) $(STAGE)/$*/$(NAME)
	cd $(STAGE)/$* && $(ARCHIVE_$(SYSTEM))
	printf '%s\n' 'Metadata-Version: 2.1' 'Name: nvshim' 'Version: $(WHEEL_VERSION)' \
		'Summary: Make CUDA source builds succeed' > $(UNPACKED).dist-info/METADATA
	printf '%s\n' 'Wheel-Version: 1.0' 'Generator: make' 'Root-Is-Purelib: false' \
		$(WHEEL_TAGS_$*:%='Tag: py3-none-%') > $(UNPACKED).dist-info/WHEEL
	$(WHEEL) pack --dest-dir dist $(STAGE)/$*/wheel
