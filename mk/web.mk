# The npm package: the runtime as WebAssembly, under the wrapper in web/src.
WEB := $(BUILD)/web
WEB_PACKAGE := $(WEB)/qskin-$(VERSION).tgz
THREE_VERSION := 0.188.0

.PHONY: web web-packages test-web bench-web

web-packages: | $(AFTER_DEPS)
	@sh scripts/install-packages.sh web $(if $(filter test-web,$(MAKECMDGOALS)),browser)

$(DEBIAN_SOURCES): | $(if $(filter web test-web bench-web,$(MAKECMDGOALS)),web-packages)

web: web-packages $(DEBIAN_SOURCES) ## the npm package, in the build folder
	@$(SHARE_JOBS)$(call cmake_build,web,$(WEB)/wasm,$(wasm_SETTINGS))
	@sh web/pack.sh $(WEB) $(VERSION)

test-web: web $(BUILD)/bin/qrotsim $(BUILD)/bin/qskinpack $(BUILD)/bin/qskinplay ## test that package under Node and Chromium
	@QSKIN_BUILD=$(BUILD) PACKAGE=$(WEB_PACKAGE) PYTHONPATH=tests $(PYTHON) -B tests/web/check_package.py

# Debian's three.js is too old to race, so npm fetches it.
WEB_MODEL ?= testdata/gltf/hero.glb
bench-web: web $(BUILD)/bin/qskinpack ## time a crowd beside three.js's AnimationMixer (WEB_MODEL=FILE.glb)
	@mkdir -p $(WEB)/bench && cp bench/web/crowd.mjs $(WEB)/bench
	@npm install --silent --no-save --prefix $(WEB)/bench three@$(THREE_VERSION) $(abspath $(WEB_PACKAGE))
	@$(BUILD)/bin/qskinpack '$(WEB_MODEL)' -o $(WEB)/bench/model.qsk >/dev/null
	@node $(WEB)/bench/crowd.mjs '$(WEB_MODEL)' $(WEB)/bench/model.qsk
