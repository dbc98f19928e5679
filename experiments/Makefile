# Compares ways to decompose, split and learn, on sequences that the learner has not seen.
#
#     make -j2 DATA=~/logs        every *.jsonl, *.jsonl.gz and *.tsv there, with the tools on PATH
#
# It writes out/trials.tsv, out/summary.md and out/plot.svg. To try something else, copy this folder and
# change the lists below, or trial.sh.

ifdef DATA
FILES ?= $(wildcard $(addprefix $(DATA)/*.,jsonl jsonl.gz tsv))
else
FILES ?= ../examples/sessions.jsonl
endif
OUT ?= out
SEED ?= 1

LEARNERS ?= crx sore auto
# Each is a strategy and a length. `default` is prefix,suffix,window, and `edges` is that with --edges.
CUTS ?= default-2 default-3 default-5 default-8 edges-2 edges-3 edges-5 window-5 pattern-5 collapse-5
CLASSES ?= 10 50

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

# A trial is named WHEN-SPLIT-STRATEGY-LENGTH-LEARNER. WHEN is the place of the decomposition beside the split.
PLANS := $(foreach split,none first cluster,never-$(split)-whole-0) \
	$(foreach order,before-none before-first before-cluster after-first after-cluster,$(CUTS:%=$(order)-%)) \
	$(CLASSES:%=never-none-classes-%)
TOOLS := $(shell type -P seq-{cluster,decompose,infer,map,match,matrix,split})

$(if $(FILES),,$(error $(DATA) has no sequence files))
$(if $(TOOLS),,$(error put the seqgram tools on PATH))

.PHONY: all clean
all: $(OUT)/summary.md $(OUT)/plot.svg

# $(1) is a file, and $(2) its folder of results. An executable NAME.oracle beside a file adds the forest.
define data_set
oracle := $(abspath $(wildcard $(basename $(1:.gz=)).oracle))
ROWS += $$(foreach plan,$(PLANS) $$(if $$(oracle),before-none-forest-0),$(LEARNERS:%=$(2)/$$(plan)-%.row))

$(2)/train.jsonl: $(1) holdout.py
	mkdir -p $(2)
	seq-map --to jsonl '$(1)' | python3 holdout.py $(SEED) $(2)

$(2)/%.row: export ORACLE := $$(oracle)
$(2)/%.row: $(2)/train.jsonl trial.sh $(TOOLS) $$(oracle)
	@./trial.sh $(2) $$(subst -, ,$$*) >$$@
endef
$(foreach file,$(FILES),$(eval $(call data_set,$(file),$(OUT)/seed-$(SEED)/$(basename $(notdir $(file:.gz=))))))

# Rewritten only when the list of trials changes, so that the table then follows it.
$(shell mkdir -p $(OUT))
ifneq ($(file <$(OUT)/rows),$(strip $(ROWS)))
$(file >$(OUT)/rows,$(strip $(ROWS)))
endif

$(OUT)/trials.tsv: $(OUT)/rows $(ROWS)
	{ ./trial.sh --header; xargs cat <$<; } >$@

$(OUT)/summary.md: $(OUT)/trials.tsv summarize.py
	python3 summarize.py <$< >$@

$(OUT)/plot.svg: $(OUT)/trials.tsv summarize.py plot.gp
	python3 summarize.py --points <$< >$(OUT)/points.dat
	gnuplot -c plot.gp $(OUT)/points.dat >$@

clean:
	rm -rf $(OUT)/seed-* $(addprefix $(OUT)/,rows trials.tsv summary.md points.dat plot.svg)
