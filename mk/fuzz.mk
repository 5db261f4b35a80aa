# libFuzzer builds of tests/fuzz/fuzz_NAME.c. mk/test_replay.mk makes ordinary tests of the same targets.
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ ?= $(FUZZ_NAMES)
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
INSTRUMENTED_CFLAGS := -O1 -g1

.PHONY: fuzz fuzzers

$(BUILD)/obj/tests/fuzz.a: $(call objects,$(filter-out tests/fuzz/fuzz_% %/replay.c,$(wildcard tests/fuzz/*.c)))

# A target's own object, the helpers, and the code of any tool whose headers it includes.
included_tools = $(filter $(TOOLS),$(shell sed -n 's|^.include "\([a-z]*\)/.*|\1|p' tests/fuzz/fuzz_$(1).c | uniq))
fuzz_links = $(BUILD)/obj/tests/fuzz/fuzz_$(1).o $(BUILD)/obj/tests/fuzz.a \
	$(foreach tool,$(call included_tools,$(1)),$(BUILD)/obj/tools/$(tool).a $(COMMON_A) $(GL_A))
link_fuzz_target = $(LINK) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(GL_LIBS) $(TOOL_LIBS)

$(foreach name,$(FUZZ_NAMES),$(eval $(BUILD)/fuzzers/$(name): $(call fuzz_links,$(name))))
$(FUZZ_NAMES:%=$(BUILD)/fuzzers/%): $(LIB_A)
	$(call say,LINK) $(link_fuzz_target) -fsanitize=fuzzer $(LDLIBS) -o $@

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(INSTRUMENTED_CFLAGS)' \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZ:%=$(FUZZ_BUILD)/fuzzers/%)

fuzz: $(FUZZ:%=fuzz-%) ## fuzz each reader, or those in FUZZ, for FUZZ_SECONDS (600)

.PHONY: $(FUZZ_NAMES:%=fuzz-%)
$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers
	@sh scripts/fuzz.sh $(FUZZ_BUILD) $* $(FUZZ_SECONDS)
