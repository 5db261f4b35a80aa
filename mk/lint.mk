# Style and static checks. FILES="..." narrows `lint` and `format` to some files.
SOURCE_FOLDERS := $(wildcard lib tools tests examples scripts bench web)
FILES ?= $(shell find $(SOURCE_FOLDERS) -type f -not -path 'tests/fuzz/cases/*') $(wildcard .ci/run)
FORMATTED = $(filter %.c %.h %.cpp %.cc,$(FILES))
# web/layout.c is for WebAssembly alone.
TIDIED = $(filter-out web/%,$(filter %.c lib/%.cpp,$(FILES)))
TYPED = $(filter-out tests/%,$(filter %.py,$(FILES)))
SHELL_SCRIPTS = $(filter %.sh .ci/run,$(FILES))

# A make of its own, on every core unless the caller chose a number of jobs.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: lint lint-format lint-c lint-python lint-typescript lint-shell format strict strict-headers product-objects

lint: lint-format lint-python lint-typescript lint-shell lint-c ## clang-format, clang-tidy, mypy, tsc and shellcheck

lint-format:
	@$(if $(FORMATTED),clang-format --dry-run -Werror $(FORMATTED))

lint-c:
	@+$(if $(TIDIED),$(SUBMAKE) -k -s V=1 BUILD=$(BUILD)/lint CC='sh scripts/tidy-cc.sh' CFLAGS= \
		$(patsubst %,$(BUILD)/lint/obj/%.o,$(basename $(TIDIED))))

# A folder at a time, since scripts import their neighbours.
lint-python:
	@$(foreach folder,$(sort $(dir $(TYPED))),mypy --strict --no-error-summary --cache-dir $(BUILD)/lint/mypy \
		$(wildcard $(folder)*.py) &&) true

lint-typescript:
	@$(if $(filter %.ts,$(FILES)),tsc --project web --noEmit)

lint-shell:
	@$(if $(SHELL_SCRIPTS),shellcheck $(SHELL_SCRIPTS))

format: ## lay out the C files with clang-format
	@$(if $(FORMATTED),clang-format -i $(FORMATTED))

product-objects: $(LIB_OBJECTS) $(GL_OBJECTS) $(call objects,$(wildcard tools/*/*.c tools/*/*/*.c))

# GCC finds some faults only when it optimises; clang warns before it does.
strict: strict-headers ## compile the libraries and tools with GCC and clang, with warnings as errors
	@+$(SUBMAKE) -s V=1 BUILD=$(BUILD)/strict/gcc CC=gcc CFLAGS=-O2 WERROR=1 product-objects
	@+$(SUBMAKE) -s V=1 BUILD=$(BUILD)/strict/clang CC=clang CFLAGS=-O0 WERROR=1 product-objects

# Each public header stands alone, in C and C++, with nothing but the other public headers.
strict-headers:
	@for compiler in 'gcc -xc -std=c99' 'clang -xc -std=c11' 'g++ -xc++ -std=c++11' 'clang++ -xc++ -std=c++17'; do \
		$$compiler -Wall -Wextra -Wpedantic -Wshadow -Wundef -Werror -fsyntax-only lib/include/qskin/*.h || exit; \
	done
