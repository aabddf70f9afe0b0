export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: build demo test format bench oracles tools

build:
	@scripts/setup.sh build
	cargo build --release --locked

demo: build
	@scripts/demo.sh

tools:
	@scripts/setup.sh test

test: tools build
	scripts/lint.sh
	scripts/test.sh

format: tools build
	cargo fmt
	gofmt -w examples touchstone-*
	node scripts/node-types.mjs
	npx prettier --log-level=warn --write '**/*.{js,mjs}'
	target/venv/bin/ruff format .

bench: build
	python3 -m scripts.bench.speed $(ONLY)

oracles: build
	python3 -m scripts.bench.oracles $(ONLY)
