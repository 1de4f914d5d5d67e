# Each target first installs what it needs and the machine lacks. Rust is taken as given.

# With the default shell, the make of macOS looks programs up on the PATH that it started with.
SHELL := bash
export PATH := $(CURDIR)/.node/bin:$(PATH):$(CURDIR)/target/tools/bin

PACKAGES := node_modules/.package-lock.json

# The cargo profile that the check- targets install with.
PROFILE := release

.PHONY: demo test lint lint-workflows check-git check-crates check-npm bench compare fixtures browser node lcov

# Exit status 1 means findings, which the demo has on purpose.
demo: browser
	cargo run --release -p sungari -- demo || [ $$? -eq 1 ]

test: browser lcov fixtures fixtures/truffle/$(PACKAGES) fixtures/clients/.build-stamp
	node scripts/compile.mjs --check crates/sungari/demo
	node scripts/multicall.mjs | cmp - crates/chain/standard/multicall.hex
	cargo test --workspace

lint: $(PACKAGES)
	@cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
	@cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	node_modules/.bin/eslint --max-warnings 0
	node_modules/.bin/tsc --checkJs --strict --noEmit --project tsconfig.json
	node_modules/.bin/tsc --checkJs --strict --noEmit --project crates/browser/page/tsconfig.json

# It needs micromamba, unless both linters are installed.
lint-workflows:
	@hash actionlint shellcheck 2>/dev/null || micromamba create --yes --prefix ./target/tools --channel conda-forge actionlint shellcheck
	actionlint
	shellcheck scripts/*.sh deploy/action.sh deploy/unsandboxed-headless-shell

check-git check-crates check-npm: check-%: browser node
	scripts/check-install.sh $* $(PROFILE)

bench: browser fixtures
	cargo bench --workspace
	cargo build --release -p sungari
	node bench/command.mjs

compare: browser fixtures
	cargo build --release -p sungari
	node scripts/compare.mjs

fixtures: $(PACKAGES)
	node scripts/build-fixtures.mjs

browser node lcov:
	@scripts/install.sh $@

$(PACKAGES): package-lock.json | node
	npm ci --ignore-scripts --no-audit --no-fund

fixtures/%/$(PACKAGES): fixtures/%/package-lock.json | node
	npm ci --ignore-scripts --no-audit --no-fund --prefix fixtures/$*

CLIENT_SOURCES := $(filter-out fixtures/clients/node_modules/% %/dist,$(wildcard fixtures/clients/*/*))

fixtures/clients/.build-stamp: fixtures/clients/build.mjs $(CLIENT_SOURCES) fixtures/clients/$(PACKAGES) | fixtures
	node fixtures/clients/build.mjs
	@touch $@
