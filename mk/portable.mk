# The runtime on other systems, built through CMakeLists.txt as a game would build it.
PORTABLE := $(BUILD)/portable
DEBIAN_SOURCES := $(BUILD)/debian-sources/sources.cmake
PLATFORMS ?= linux-shared windows windows-dll wasm

WINDOWS_SETTINGS := -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DQSKIN_FETCH=ON
WINE := env WINEPREFIX=$(abspath $(PORTABLE))/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LC_ALL=C.UTF-8 wine

# The shared builds are there for their linking, so they save time by not optimising. Only the first finds the system's
# libraries; the others compile those that they fetch.
linux-shared_SETTINGS := -DBUILD_SHARED_LIBS=ON
windows_SETTINGS := $(WINDOWS_SETTINGS) -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2
windows_RUNNER := $(WINE)
windows-dll_SETTINGS := $(WINDOWS_SETTINGS) -DBUILD_SHARED_LIBS=ON
windows-dll_RUNNER := $(WINE)
wasm_SETTINGS := -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/web/wasm32.cmake -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2
wasm_RUNNER := node --no-warnings --experimental-wasi-unstable-preview1 $(CURDIR)/tests/portable/run_wasi.mjs
neon_SETTINGS := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DQSKIN_FETCH=ON \
	-DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2
neon_RUNNER := qemu-aarch64

.PHONY: test-portable test-neon portable-packages

portable-packages: | $(AFTER_DEPS)
	@sh scripts/install-packages.sh portable

$(DEBIAN_SOURCES): scripts/debian-sources.sh | $(AFTER_DEPS) $(if $(filter test-portable,$(MAKECMDGOALS)),portable-packages)
	$(call say,FETCH) sh $< $(@D)

# A recipe that starts with + shares make's jobs with CMake's make, but would also run under --dry-run.
SHARE_JOBS = $(if $(findstring n,$(firstword -$(MAKEFLAGS))),,+)

# $(call cmake_build,PROJECT,FOLDER,SETTINGS). The host's compiler flags are not for other systems, and CMake's
# progress is shown only if it fails.
cmake_build = mkdir -p $(2) && { env -u CC -u CFLAGS -u LDFLAGS cmake -S $(1) -B $(2) -C $(DEBIAN_SOURCES) $(3) && \
	cmake --build $(2) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)); } >$(2)/log 2>&1 || { cat $(2)/log; exit 1; }

$(PORTABLE)/results: $(BUILD)/obj/tests/portable/results.o $(SPINE_A)
	$(call say,LINK) $(LINK) $^ $(SPINE_LIBS) $(LDLIBS) -o $@

$(PORTABLE)/hero.qsk: testdata/gltf/hero.glb $(BUILD)/bin/qskinpack
	$(call say,PACK) $(BUILD)/bin/qskinpack $< -o $@ >/dev/null

$(PORTABLE)/%/built: $(DEBIAN_SOURCES) FORCE
	@$(SHARE_JOBS)$(call cmake_build,tests/portable,$(@D),$($*_SETTINGS))

$(PORTABLE)/%/passed: $(PORTABLE)/%/built $(PORTABLE)/results $(PORTABLE)/hero.qsk
	@QSKIN_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -B tests/portable/compare.py $(@D) $($*_RUNNER)

# Two first runs of wine would both set up its folder.
$(PORTABLE)/windows-dll/passed: | $(filter %/windows/passed,$(PLATFORMS:%=$(PORTABLE)/%/passed))

test-portable: portable-packages $(PLATFORMS:%=$(PORTABLE)/%/passed) ## test the runtime on Windows (wine) and WebAssembly (Node)

test-neon: $(PORTABLE)/neon/passed ## the same for 64-bit Arm, under qemu-user
