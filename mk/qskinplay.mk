.PHONY: demo-qskinplay

demo: demo-qskinplay
demo-qskinplay: $(BUILD)/bin/qskinplay
	$< $(addprefix testdata/creature/,creature.md5mesh fly.md5anim) --fps 30 -o $(BUILD)/demo/creature.apng \
		--sheet $(BUILD)/demo/creature-sheet.png --sheet-tiles 9
