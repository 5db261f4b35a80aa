SKELETON ?= testdata/spine/angler.json
CLIP ?= swim

.PHONY: angler bench-spine

angler: ## write testdata/spine/angler.* again from its generator
	$(PYTHON) -B scripts/angler/generate.py testdata/spine

$(BUILD)/bench/spine-speed: $(call objects,bench/spine/speed.c) $(LIB_A)
	$(call say,LINK) $(LINK) $^ $(LIB_LIBS) $(LDLIBS) -o $@

bench-spine: $(BUILD)/bench/spine-speed ## time loading SKELETON=FILE and playing CLIP=NAME, against cJSON
	@$< '$(SKELETON)' '$(CLIP)'
