# tests/AREA/test_*.c is a cmocka program, linked with the other C files of its folder, and with a tool's code if
# AREA names one. tests/AREA/test_*.py is a unittest module that runs the built tools. ONLY=TEXT picks tests by path.
picked = $(foreach test,$(1),$(if $(findstring $(ONLY),$(test))$(if $(ONLY),,all),$(test)))
C_TESTS := $(call picked,$(sort $(wildcard tests/*/test_*.c)))
PYTHON_TESTS := $(call picked,$(sort $(wildcard tests/*/test_*.py)))
TEST_PROGRAMS := $(C_TESTS:%.c=$(BUILD)/%)
SUPPORT_A := $(BUILD)/obj/tests/support.a
CMOCKA_LIBS = $(call ask_once,CMOCKA_PACKAGE_LIBS,--libs cmocka)

.PHONY: test test-c test-programs

$(BUILD)/obj/tests/%.o: INCLUDES = -Ilib/include -Ilib -Itools -Itests
$(SUPPORT_A): $(call objects,$(wildcard tests/support/*.c))

area_of = $(word 2,$(subst /, ,$(1)))
area_helpers = $(call objects,$(filter-out tests/$(1)/test_% tests/$(1)/fuzz_%,$(wildcard tests/$(1)/*.c)))
area_links = $(call area_helpers,$(1)) $(patsubst %,$(BUILD)/obj/tools/%.a,$(filter $(1),$(TOOLS)))
$(foreach test,$(C_TESTS),$(eval $(BUILD)/$(test:.c=): $(call area_links,$(call area_of,$(test)))))

TEST_ARCHIVES := $(SUPPORT_A) $(COMMON_A) $(GL_A) $(LIB_A)
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	$(call say,LINK) $(LINK) $(filter-out $(TEST_ARCHIVES),$^) $(TEST_ARCHIVES) $(CMOCKA_LIBS) $(GL_LIBS) \
		$(TOOL_LIBS) $(LDLIBS) -o $@

RUN_TESTS = QSKIN_BUILD=$(BUILD) $(PYTHON) -B scripts/run_tests.py

test: all $(TEST_PROGRAMS) ## build and run the tests
	@$(RUN_TESTS) $(PYTHON_TESTS) $(TEST_PROGRAMS)

test-c: $(TEST_PROGRAMS) ## the cmocka tests alone
	@$(RUN_TESTS) $(TEST_PROGRAMS)

test-programs: $(TEST_PROGRAMS) ## build the cmocka tests without running them
