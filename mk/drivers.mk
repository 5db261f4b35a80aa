# Mesa's real AMD and NVIDIA drivers, over shims that stand in for the hardware: shaders compile, and nothing runs.
# A host without the shims gets Debian 13's, whose programs must be loaded by that release's dynamic linker.
DRIVERS := $(BUILD)/drivers
HOST_SHIM := $(wildcard /usr/lib/*/libamdgpu_noop_drm_shim.so /usr/lib*/libamdgpu_noop_drm_shim.so)
DRIVER_ROOT := $(if $(HOST_SHIM),,$(abspath $(BUILD)/debian-13))
DRIVER_LINKER = $(if $(DRIVER_ROOT),-Xlinker --dynamic-linker=$$(ls $(DRIVER_ROOT)/usr/lib/*-linux-gnu/ld-linux*))
ON_CHIP := sh tests/drivers/on-chip.sh '$(DRIVER_ROOT)'
TESTED_CHIPS ?= navi21 nv134

.PHONY: test-drivers

$(BUILD)/debian-13/unpacked: scripts/fetch-drivers.sh
	$(call say,FETCH) sh $< $(@D) trixie && touch $@

$(DRIVERS)/compare_code: $(BUILD)/obj/tests/drivers/compare_code.o $(BUILD)/obj/tests/drivers/listener.o
$(DRIVERS)/compare_code: $(BUILD)/obj/tools/qskinbench.a $(COMMON_A) $(GL_SO) \
		$(if $(DRIVER_ROOT),$(BUILD)/debian-13/unpacked)
	$(call say,LINK) $(LINK) $(RUN_PATH) $(DRIVER_LINKER) $(filter %.o,$^) $(filter %.a,$^) $(LIB_SO) $(GL_SO) \
		$(TOOL_LIBS) $(GL_LIBS) $(LDLIBS) -o $@

# radeonsi gives its disassembly only when it is asked to print it as well, so standard error goes to a file.
$(DRIVERS)/%.txt: $(DRIVERS)/compare_code FORCE
	@AMD_DEBUG=vs,cs,asm $(ON_CHIP) $* $< >$@ 2>$(@:.txt=.log) || { cat $@; tail -n 3 $(@:.txt=.log); exit 1; }
	@echo "$$(head -n 1 $@): all $$(grep -c checked $@) shaders keep their work in every stage"

test-drivers: $(TESTED_CHIPS:%=$(DRIVERS)/%.txt) ## see that real GPU compilers keep the work that is timed
