# qskinbench carries its character and its suites inside it.
BENCH_FILES := $(addprefix testdata/creature/,creature.md5mesh walk.md5anim creature.png) $(sort $(wildcard bench/suites/*.json))

$(BUILD)/generated/qskinbench.c: scripts/embed-files.sh $(BENCH_FILES) bench/suites
	$(call say,EMBED) sh $< qskinbench/plan/builtin.h builtin_file '' $(BENCH_FILES) > $@

$(BUILD)/obj/generated/qskinbench.o: $(BUILD)/generated/qskinbench.c $(BUILD)/settings
	$(call say,CC) $(COMPILE) -Itools -MMD -MP -c $< -o $@

$(BUILD)/obj/tools/qskinbench.a: $(BUILD)/obj/generated/qskinbench.o

# glslang compiles its shaders for Vulkan. Debian 12 has it only as static archives of C++.
GLSLANG_LIBS = -lglslang-default-resource-limits $(call ask_once,GLSLANG_PACKAGE_LIBS,--libs spirv) -lstdc++

# The yardsticks must not slow down with the rest when the flags change.
$(BUILD)/obj/tools/qskinbench/measure/yardstick.o: FILE_FLAGS += -O2 -fno-tree-vectorize -fno-lto

.PHONY: demo-bench bench-gpu bench-gate check-shaders

demo: demo-bench
demo-bench: $(BUILD)/bin/qskinbench
	$< run --quick -o $(BUILD)/demo/benchmark.json -o $(BUILD)/demo/benchmark.html

bench-gpu: $(BUILD)/bin/qskinbench ## time every skinning technique on the built-in character
	$< run -o $(BUILD)/bench/gpu.json -o $(BUILD)/bench/gpu.html

bench-gate: $(BUILD)/bin/qskinbench ## count the regression gate's false alarms and catches on this machine
	$(PYTHON) bench/gate/try_gate.py $<

check-shaders: $(PROGRAMS) ## validate every shader variant with glslangValidator
	@sh scripts/check-shaders.sh $(BUILD)
