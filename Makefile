PREFIX ?= /usr/local
CARGO ?= cargo
CARGO_TARGET_DIR ?= target

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:

TOOLS := $(basename $(notdir $(wildcard src/bin/*)))
PAGES := $(notdir $(wildcard man/*))
BIN := $(abspath $(CARGO_TARGET_DIR))/release
ROOT := $(DESTDIR)$(PREFIX)
BASH_DIR := $(ROOT)/share/bash-completion/completions
ZSH_DIR := $(ROOT)/share/zsh/site-functions
FISH_DIR := $(ROOT)/share/fish/vendor_completions.d
DOC_DIR := $(ROOT)/share/doc/seqgram

# For `bench` and `spark`.
WORK := $(abspath $(CARGO_TARGET_DIR))/work
MEGABYTES ?= 30
INPUT ?= examples/sessions.jsonl

.PHONY: build demo test docs experiments bench spark install uninstall

build:
	$(CARGO) build --release --locked

demo: build
	@PATH="$(BIN):$$PATH" examples/demo.sh "$(CARGO_TARGET_DIR)/demo.html"

test:
	$(CARGO) test --locked

# Rewrites the options in the man pages, and the output of every example.
docs: build
	for tool in $(TOOLS); do "$(BIN)/$$tool" --generate man >"man/$$tool.1"; done
	UPDATE_DOCS=1 $(CARGO) test --locked --test cli docs::

experiments: build
	PATH="$(BIN):$$PATH" $(MAKE) -C experiments

# CORPORA adds files with one array of strings a line. ONLY picks corpora by name, JOBS picks jobs, and PARTS picks
# among the tables: filters, models, tools and options. `python3 bench/run.py --help` has the names.
bench: build $(WORK)/bench-venv/installed
	@PATH="$(BIN):$$PATH" "$(WORK)/bench-venv/bin/python" bench/run.py "$(WORK)/corpora" --megabytes $(MEGABYTES) \
	    --corpora $(CORPORA) --only $(ONLY) --jobs $(JOBS) --parts $(PARTS)

spark: build $(WORK)/scale-venv/installed
	PATH="$(BIN):$(WORK)/scale-venv/bin:$$PATH" scale/check.sh spark "$(INPUT)"

$(WORK)/%-venv/installed: %/requirements.txt
	python3 -m venv "$(@D)"
	"$(@D)/bin/pip" install --quiet -r $<
	touch "$@"

# Under sudo, cargo is often missing, so what `make` has built is installed as it is.
install:
	if command -v $(CARGO) >/dev/null; then $(MAKE) build; fi
	install -d "$(ROOT)/bin" "$(BASH_DIR)" "$(ZSH_DIR)" "$(FISH_DIR)" "$(DOC_DIR)/examples"
	umask 022; for tool in $(TOOLS); do \
	    install -m 755 "$(BIN)/$$tool" "$(ROOT)/bin"; \
	    "$(BIN)/$$tool" --generate bash >"$(BASH_DIR)/$$tool"; \
	    "$(BIN)/$$tool" --generate zsh >"$(ZSH_DIR)/_$$tool"; \
	    "$(BIN)/$$tool" --generate fish >"$(FISH_DIR)/$$tool.fish"; \
	done
	for page in $(PAGES); do \
	    install -d "$(ROOT)/share/man/man$${page##*.}"; \
	    install -m 644 "man/$$page" "$(ROOT)/share/man/man$${page##*.}"; \
	done
	umask 022; cp -R examples/. "$(DOC_DIR)/examples"

uninstall:
	for tool in $(TOOLS); do \
	    rm -f "$(ROOT)/bin/$$tool" "$(BASH_DIR)/$$tool" "$(ZSH_DIR)/_$$tool" "$(FISH_DIR)/$$tool.fish"; \
	done
	for page in $(PAGES); do rm -f "$(ROOT)/share/man/man$${page##*.}/$$page"; done
	rm -rf "$(DOC_DIR)"
