# Each fuzz target is also a test, which replays its seeds and the cases that fuzzing has found.
REPLAYS := $(addprefix $(BUILD)/,$(call picked,$(FUZZ_NAMES:%=tests/fuzz/fuzz_%)))
TEST_PROGRAMS += $(REPLAYS)

$(foreach name,$(FUZZ_NAMES),$(eval $(BUILD)/tests/fuzz/fuzz_$(name): $(call fuzz_links,$(name))))
$(REPLAYS): $(BUILD)/obj/tests/fuzz/replay.o $(SUPPORT_A) $(LIB_A)
	$(call say,LINK) $(link_fuzz_target) $(CMOCKA_LIBS) $(LDLIBS) -o $@

test test-c test-programs: $(REPLAYS)
