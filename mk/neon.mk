# The 4-wide kernels, cross-compiled for 64-bit Arm and run under qemu-user.
NEON_CC ?= aarch64-linux-gnu-gcc
NEON_SOURCES := $(call sources_in,$(addprefix lib/runtime/,base math model skin build spine) lib/import/text lib/import/md5 lib/import/spine) \
	$(patsubst %,lib/runtime/qsk/%.c,bands bands_simd4 keys sample) lib/import/json/fields.c lib/import/json/place.c \
	$(wildcard tests/neon/*.c) tests/model/job_check.c tests/qsk/band_check.c tests/skin/kernel_check.c \
	$(patsubst %,tests/support/%.c,built random synthetic)

.PHONY: test-neon

$(BUILD)/neon-check: $(call objects,$(NEON_SOURCES))
	$(call say,LINK) $(LINK) -static $^ -lm -o $@

# cglm is only headers, so the host's copy serves.
test-neon: ## test the 4-wide kernels as NEON, under qemu-user
	@+$(SUBMAKE) -s V=1 BUILD=$(BUILD)/neon CC=$(NEON_CC) CFLAGS=-O2 CPPFLAGS='-idirafter /usr/include' WERROR=1 \
		$(BUILD)/neon/neon-check
	@qemu-aarch64 $(BUILD)/neon/neon-check
