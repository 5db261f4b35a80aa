.PHONY: demo-qskinplay test-browser test-sprites

demo: demo-qskinplay
demo-qskinplay: $(BUILD)/bin/qskinplay
	$< $(addprefix testdata/creature/,creature.md5mesh fly.md5anim) --fps 30 -o $(BUILD)/demo/creature.apng \
		--sheet $(BUILD)/demo/creature-sheet.png --sheet-tiles 9

# Debian has neither PixiJS nor Phaser, so npm fetches them, unless PIXI and PHASER name copies.
PIXI_VERSION := 8.23.0
PIXI ?= $(BUILD)/pixi-$(PIXI_VERSION)/pixi.min.js

$(BUILD)/pixi-$(PIXI_VERSION)/pixi.min.js: | $(AFTER_DEPS)
	$(call say,NPM) cd $(@D) && npm pack --silent pixi.js@$(PIXI_VERSION) >/dev/null && \
		tar xzmf pixi.js-$(PIXI_VERSION).tgz --strip-components=2 package/dist/pixi.min.js

PHASER_VERSION := 3.90.0
PHASER ?= $(BUILD)/phaser-$(PHASER_VERSION)/phaser.min.js

$(BUILD)/phaser-$(PHASER_VERSION)/phaser.min.js: | $(AFTER_DEPS)
	$(call say,NPM) cd $(@D) && npm pack --silent phaser@$(PHASER_VERSION) >/dev/null && \
		tar xzmf phaser-$(PHASER_VERSION).tgz --strip-components=2 package/dist/phaser.min.js

test-browser: test-sprites
test-sprites: $(BUILD)/bin/qskinplay $(PIXI) $(PHASER)
	QSKIN_BUILD=$(BUILD) PIXI=$(PIXI) PHASER=$(PHASER) PYTHONPATH=tests $(PYTHON) -B tests/browser/sprites_page.py -v
