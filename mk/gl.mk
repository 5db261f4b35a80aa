# Embeds every file under shaders/ in libqskin-gl, where qs_gl_shader finds it by its path.
SHADERS := $(sort $(shell find shaders -type f ! -name '*.md' ! -name '.*' ! -name '*~'))
GL_OBJECTS += $(BUILD)/obj/generated/shaders.o

# The folders are listed so that adding or removing a file counts as a change.
$(BUILD)/generated/shaders.c: scripts/embed-files.sh $(SHADERS) $(sort $(dir $(SHADERS)))
	$(call say,EMBED) sh $< gpu/shaders.h qs_shader_file shaders/ $(SHADERS) > $@

$(BUILD)/obj/generated/shaders.o: $(BUILD)/generated/shaders.c $(BUILD)/settings
	$(call say,CC) $(COMPILE) -MMD -MP -c $< -o $@

# Counts the library's own calls, and not the GL driver's.
$(BUILD)/tests/render/test_allocation: private LDLIBS += \
	$(foreach name,malloc calloc realloc reallocarray aligned_alloc posix_memalign qsort,-Wl,--wrap=$(name))

# Stands in for a render node and its GBM device.
$(BUILD)/tests/gl/test_gbm: private LDLIBS += -Wl,--wrap=glob,--wrap=dlsym
