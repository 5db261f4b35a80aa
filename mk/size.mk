# Keeps the runtime under its size. -Os would halve the speed of posing, so this turns off only those parts of GCC's -O2
# that add code and, as measured, no speed. Other compilers and levels are left alone.
RUNTIME_SIZE_LIMIT := 500000
TRIMS_SIZE := $(and $(filter -O2,$(CFLAGS)),$(shell $(CC) -v 2>&1 | grep '^gcc version'))

ifneq ($(TRIMS_SIZE),)
# Padding, and copies of functions that are not declared inline.
$(RUNTIME_OBJECTS): FILE_FLAGS += -fno-align-functions -fno-align-jumps -fno-align-labels -fno-inline-functions \
	-fno-partial-inlining -fno-plt
# Copies of loops' tests and of blocks that paths share. Where loops are short and many, those do pay.
TIGHT_LOOPS := $(QSK_DECODERS) $(filter %avx2.o %avx512.o %simd4.o $(BUILD)/obj/lib/runtime/spine/pose/%,$(RUNTIME_OBJECTS))
$(filter-out $(TIGHT_LOOPS),$(RUNTIME_OBJECTS)): FILE_FLAGS += -fno-align-loops -fno-tree-ch -fno-thread-jumps \
	-freorder-blocks-algorithm=simple
# With -g a debugger still has these tables. A C++ exception cannot pass through the runtime, where it would leak.
$(RUNTIME_OBJECTS): FILE_FLAGS += -fno-asynchronous-unwind-tables

# These files hold no loop that a load or a frame waits for.
SELDOM_RUN := base/error base/file base/input base/loader buffers/loss build/build build/joints build/public build/surface \
	model/fit model/formats model/match physics/controls physics/flick player/fades player/heading player/planar_ik \
	player/player qsk/container qsk/file qsk/open qsk/read qsk/read_materials spine/controls spine/pose/wear spine/query
$(call objects,$(SELDOM_RUN:%=lib/runtime/%.c)): FILE_FLAGS += -Os
$(RUNTIME_OBJECTS): mk/size.mk
endif

.PHONY: check-size

# Only Spine's reader leads to Spine's posing, so the linker leaves that out of libqskin-runtime.so.
$(BUILD)/size/runtime-with-spine.so: KEPT := -u qs_spine_animator
$(BUILD)/size/runtime.so $(BUILD)/size/runtime-with-spine.so: $(RUNTIME_OBJECTS)
	$(call say,LINK) $(LINK_PART) -s $(KEPT) $^ $(RUNTIME_LIBS) $(LDLIBS) -o $@

check-size: $(BUILD)/size/runtime.so $(BUILD)/size/runtime-with-spine.so ## fail if the stripped runtime is 500 kB or more
	@size=$$(wc -c <$<); echo "the stripped runtime is $$size bytes, and $$(wc -c <$(word 2,$^)) with Spine's posing"; \
		[ $$size -lt $(RUNTIME_SIZE_LIMIT) ] || { echo "the first must be under $(RUNTIME_SIZE_LIMIT)" >&2; exit 1; }
