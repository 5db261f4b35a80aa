# The tests again under other builds, the tests of an installation, and the record of the ABI.
STAGE := $(abspath $(BUILD))/stage
TOOL_TESTS := $(filter-out tests/install/% tests/docs/% tests/sturdy/%,$(PYTHON_TESTS))
ABI_LIBRARIES := $(LIB_SO).$(VERSION) $(GL_SO).$(VERSION) $(RUNTIME_SO).$(VERSION) $(SPINE_SO).$(VERSION)

.PHONY: stage test-install sanitize coverage abi-record abi-check

stage: all
	@rm -rf '$(STAGE)'
	@$(call install_under,,$(STAGE))

test: $(if $(filter tests/install/% tests/docs/%,$(PYTHON_TESTS)),stage)

test-install: ## install from the package, the tarball and a clone, and run each tool with the source gone
	@$(RUN_TESTS) tests/install/check_releases.py

sanitize: ## the cmocka tests under ASan and UBSan, and those with threads under TSan
	@+LSAN_OPTIONS=suppressions=tests/leaks.supp:print_suppressions=0 UBSAN_OPTIONS=print_stacktrace=1 \
		$(SUBMAKE) -s V=1 BUILD=$(BUILD)/asan CFLAGS='$(INSTRUMENTED_CFLAGS)' SANITIZE=address,undefined,float-cast-overflow test-c
	@+$(SUBMAKE) -s V=1 BUILD=$(BUILD)/tsan CFLAGS='$(INSTRUMENTED_CFLAGS)' SANITIZE=thread ONLY=threads.c test-c

coverage: ## the share of the libraries' lines that the tests run; fails under 90%
	@[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	@+$(SUBMAKE) -s V=1 BUILD=$(BUILD)/coverage CC=gcc CFLAGS='$(INSTRUMENTED_CFLAGS) -Og --coverage -DQS_INSTRUMENTED' \
		PYTHON_TESTS='$(TOOL_TESTS)' test
	@$(PYTHON) -B scripts/coverage.py 90 $(patsubst $(BUILD)/%,$(BUILD)/coverage/%,$(LIB_OBJECTS) $(GL_OBJECTS))

abi-record: $(ABI_LIBRARIES) ## record the ABI in abi/VERSION, as of a release
	@$(PYTHON) -B scripts/abi.py record abi/$(VERSION) lib/include/qskin $^

abi-check: $(ABI_LIBRARIES) ## fail if the ABI breaks that of any release in abi/
	@$(foreach release,$(wildcard abi/*/constants.txt),$(PYTHON) -B scripts/abi.py check $(dir $(release)) \
		lib/include/qskin $^ &&) true
