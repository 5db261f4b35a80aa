.PHONY: demo-qskinpack bench-pack

# The decoder's loops are written for the vectoriser, which GCC all but turns off at -O2.
QSK_DECODERS := $(call objects,$(patsubst %,lib/runtime/qsk/%.c,columns keys read_mesh read_skin))
$(QSK_DECODERS): FILE_FLAGS += -ftree-vectorize

CREATURE_SOURCES := $(addprefix testdata/creature/,creature.md5mesh walk.md5anim fly.md5anim)

demo: demo-qskinpack
demo-qskinpack: $(BUILD)/bin/qskinpack
	$< pack $(CREATURE_SOURCES) -o $(BUILD)/demo/creature.qsk
	$< verify $(BUILD)/demo/creature.qsk $(CREATURE_SOURCES)
	cp testdata/creature/creature.png $(BUILD)/demo/

bench-pack: $(BUILD)/bin/qskinpack ## sizes and packing times of the MD5 models below MODELS
	@$(PYTHON) -B bench/pack/measure.py $< $(or $(MODELS),testdata/creature)
