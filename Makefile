# `make help` lists the targets. Everything is written under $(BUILD); further targets are in mk/.
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# The system's Python is the one that sees the system's packages.
PYTHON ?= $(if $(wildcard /etc/debian_version),/usr/bin/python3,python3)

VERSION := $(shell sed -n 's/.*define QS_VERSION "\(.*\)"/\1/p' lib/include/qskin/base.h)
ABI := 2

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all clean deps demo help check-layers FORCE

# `make -j deps test` must install before it compiles.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

# The libraries may be absent when make starts, so pkg-config is asked on first use, inside a recipe.
ask_once = $(eval $(1) := $$(shell $(PKG_CONFIG) $(2)))$($(1))
LIB_PACKAGES := libcjson libpng libwebp libzstd zlib yaml-0.1 nettle draco
PACKAGE_CFLAGS = $(patsubst -I%,-isystem %,$(call ask_once,PACKAGE_INCLUDES,--cflags $(LIB_PACKAGES) cglm epoxy))
LIB_LIBS = $(call ask_once,LIB_PACKAGE_LIBS,--libs $(LIB_PACKAGES)) -lmeshoptimizer -lstdc++ -lm
RUNTIME_LIBS = $(call ask_once,RUNTIME_PACKAGE_LIBS,--libs libzstd zlib) -lm
SPINE_LIBS = $(call ask_once,SPINE_PACKAGE_LIBS,--libs libcjson) $(RUNTIME_LIBS)
GL_LIBS = $(call ask_once,GL_PACKAGE_LIBS,--libs epoxy) -lmeshoptimizer -ldl -lm

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wformat=2 -Wundef -Wwrite-strings $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DQS_INSTRUMENTED)
# No contraction into FMA: the physics and the packer must give the same bits everywhere. SIMD kernels opt in.
LANGUAGE := -std=c11 -ffp-contract=off -fno-math-errno
INCLUDES = -Ilib/include -Ilib
SYSTEM_API = -D_GNU_SOURCE
COMPILE = $(CC) $(LANGUAGE) $(SYSTEM_API) $(INCLUDES) $(PACKAGE_CFLAGS) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden \
	-fno-semantic-interposition -ffunction-sections -fdata-sections $(SANITIZER_FLAGS) $(CFLAGS) $(FILE_FLAGS)
LINK = $(CC) $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
say = $(if $(V),,@printf '  %-5s %s\n' $(1) $@;) mkdir -p $(@D);

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
sources_in = $(sort $(shell find $(1) -name '*.c' -o -name '*.cpp'))
# libqskin and libqskin-spine hold the runtime too, so that a program links only one of them.
RUNTIME_OBJECTS := $(call objects,$(call sources_in,lib/runtime))
SPINE_OBJECTS := $(RUNTIME_OBJECTS) $(call objects,$(call sources_in,$(addprefix lib/import/,text json spine)))
LIB_OBJECTS := $(RUNTIME_OBJECTS) $(call objects,$(call sources_in,lib/import lib/export))
GL_OBJECTS := $(call objects,$(call sources_in,lib/gpu))
TOOLS := $(patsubst tools/%/main.c,%,$(wildcard tools/*/main.c))
GL_TOOLS := $(filter-out qskinpack,$(TOOLS))
tool_objects = $(call objects,$(sort $(filter-out %/main.c,$(wildcard tools/$(1)/*.c tools/$(1)/*/*.c))))

LIB_SO := $(BUILD)/lib/libqskin.so
GL_SO := $(BUILD)/lib/libqskin-gl.so
RUNTIME_SO := $(BUILD)/lib/libqskin-runtime.so
SPINE_SO := $(BUILD)/lib/libqskin-spine.so
LIB_A := $(BUILD)/lib/libqskin.a
GL_A := $(BUILD)/lib/libqskin-gl.a
RUNTIME_A := $(BUILD)/lib/libqskin-runtime.a
SPINE_A := $(BUILD)/lib/libqskin-spine.a
COMMON_A := $(BUILD)/obj/tools/common.a
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)

include $(sort $(wildcard mk/*.mk))

all: check-layers $(LIB_SO) $(LIB_A) $(RUNTIME_SO) $(RUNTIME_A) $(SPINE_SO) $(SPINE_A) $(GL_SO) $(GL_A) $(PROGRAMS) ## the libraries and the tools

# Rewritten only when the settings change, which then rebuilds everything.
$(BUILD)/settings: export SETTINGS := $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(LDLIBS) $(LANGUAGE) $(WARNINGS) $(SANITIZE)
$(BUILD)/settings: FORCE | $(AFTER_DEPS)
	@mkdir -p $(@D); echo "$$SETTINGS" | cmp -s - $@ || echo "$$SETTINGS" > $@

$(BUILD)/obj/%.o: %.c $(BUILD)/settings
	$(call say,CC) $(COMPILE) -MMD -MP -c $< -o $@

# The wrapper of libdraco is C++. CC compiles it too, so that sanitizers and cross compilers need no second setting.
# UBSan would need its C++ library for it, which no C program links.
$(BUILD)/obj/lib/%.o: lib/%.cpp $(BUILD)/settings
	$(call say,CXX) $(filter-out -std=c11 %-prototypes,$(COMPILE)) -std=c++17 $(if $(SANITIZE),-fno-sanitize=undefined) \
		-MMD -MP -c $< -o $@

# The runtime is shown only ISO C's library, so that a call which Windows or WebAssembly lacks fails here too.
$(BUILD)/obj/lib/runtime/%.o: SYSTEM_API = -Werror=implicit-function-declaration

# Tools see only the public headers. They link lib/import/text/utf8.c, which keeps iconv in one place and out of the API.
$(BUILD)/obj/tools/%.o: INCLUDES = -Ilib/include -Itools
$(BUILD)/obj/tools/%.o: FILE_FLAGS += -fopenmp

$(LIB_A): $(LIB_OBJECTS)
$(RUNTIME_A): $(RUNTIME_OBJECTS)
$(SPINE_A): $(SPINE_OBJECTS)
$(GL_A): $(GL_OBJECTS)
$(COMMON_A): $(call tool_objects,common) $(call objects,lib/import/text/utf8.c)
$(BUILD)/%.a:
	$(call say,AR) rm -f $@; $(AR) qcs $@ $^

$(LIB_SO).$(VERSION): $(LIB_OBJECTS)
	$(call say,LINK) $(LINK) -shared -Wl,-soname,libqskin.so.$(ABI) $^ $(LIB_LIBS) $(LDLIBS) -o $@

# A call into any other part fails these links. Sanitizers leave symbols of their own to the program.
LINK_PART = $(LINK) -shared -Wl,-soname,$(@F:.$(VERSION)=.$(ABI)),--gc-sections $(if $(SANITIZE),,-z defs)
$(RUNTIME_SO).$(VERSION): $(RUNTIME_OBJECTS)
	$(call say,LINK) $(LINK_PART) $^ $(RUNTIME_LIBS) $(LDLIBS) -o $@

$(SPINE_SO).$(VERSION): $(SPINE_OBJECTS)
	$(call say,LINK) $(LINK_PART) $^ $(SPINE_LIBS) $(LDLIBS) -o $@

# The archive supplies private helpers from lib/runtime/base; public functions come from the shared library before it.
$(GL_SO).$(VERSION): $(GL_OBJECTS) $(LIB_SO) $(LIB_A)
	$(call say,LINK) $(LINK) -shared -Wl,-soname,libqskin-gl.so.$(ABI) -Wl,-rpath,'$$ORIGIN' $^ \
		-Wl,--exclude-libs,ALL $(GL_LIBS) $(LDLIBS) -o $@

$(LIB_SO) $(RUNTIME_SO) $(SPINE_SO) $(GL_SO): %: %.$(VERSION)
	@ln -sf $(<F) $@.$(ABI); ln -sf $(<F) $@

TOOL_LIBS = $(LIB_LIBS) $(GLSLANG_LIBS) -fopenmp -pthread
RUN_PATH ?= -Wl,-rpath,'$$ORIGIN/../lib'
$(GL_TOOLS:%=$(BUILD)/bin/%): $(GL_SO)
$(GL_TOOLS:%=$(BUILD)/bin/%): TOOL_LIBS += $(GL_SO) $(GL_LIBS)
$(foreach tool,$(TOOLS),$(eval $(BUILD)/obj/tools/$(tool).a: $(call tool_objects,$(tool))))
$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%/main.o $(BUILD)/obj/tools/%.a $(COMMON_A) $(LIB_SO)
	$(call say,LINK) $(LINK) $(RUN_PATH) $(filter %.o %.a,$^) $(LIB_SO) $(TOOL_LIBS) $(LDLIBS) -o $@

check-layers:
	@sh scripts/check-layers.sh

deps: ## install the packages that are missing
	@sh scripts/install-packages.sh $(or $(PACKAGES),build test)

demo: ## run each tool's main job on the project's own data

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile mk/*.mk | sort | expand -t 18

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
