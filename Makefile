VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Where /feedback sends people. Without it, /feedback prints the report.
FEEDBACK_URL ?=
LDFLAGS = -s -w -X main.version=$(VERSION) -X mirror/wiring.feedbackURL=$(FEEDBACK_URL)

.PHONY: build test test-live lint lint-python generate docs bench screenshot

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/mirror ./cmd/mirror

test:
	go test ./...

# Needs a real model server: see docs/protocols.md.
test-live:
	go test -tags live -count=1 -timeout 60m -v ./tests/live

lint:
	go vet ./...
	GOOS=darwin go vet ./cmd/...
	GOOS=windows go vet ./cmd/...
	go tool wire diff ./wiring
	golangci-lint run

# Needs ruff, mypy and prompt_toolkit in that Python.
lint-python: PYTHON = $(or $(MIRROR_PYTHON),python3)
lint-python:
	$(PYTHON) -m ruff check --no-cache .
	$(PYTHON) -m ruff format --no-cache --check .
	$(PYTHON) -m mypy --strict --cache-dir /dev/null adapters/python/host application/external/scaffold.py

generate:
	go tool wire ./wiring

docs:
	go test ./tests/docs -update

bench:
	go test -run '^$$' -bench . -benchmem -p 1 ./...

screenshot:
	go test ./tests/e2e -count=1 -run TestScreenshot -screenshot $(CURDIR)/docs/screenshot.svg
