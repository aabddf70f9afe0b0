export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: build demo dist test format bench oracles tools

build:
	@scripts/setup.sh build
	cargo build --release --locked

demo: build
	@scripts/demo.sh

dist: build
	@scripts/setup.sh dist
	scripts/dist.sh

tools:
	@scripts/setup.sh test

test: tools dist
	scripts/lint.sh
	scripts/test.sh

format: tools build
	cargo fmt --all
	gofmt -w examples touchstone-*
	node scripts/node-types.mjs
	npx prettier --log-level=warn --write '**/*.{js,mjs}'
	target/venv/bin/python scripts/python_types.py
	target/venv/bin/ruff format .

bench: dist
	python3 -m scripts.bench $(ONLY)

oracles: build
	python3 -m scripts.bench.oracles $(ONLY)
