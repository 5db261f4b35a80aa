.PHONY: demo-qrotsim bench-replay bench-frames

demo: demo-qrotsim
demo-qrotsim: $(BUILD)/bin/qrotsim
	$< testdata/traces/flicks.csv --drag grip --duration 4.7 --axis --every 2 -o $(BUILD)/demo/flicks.apng \
		--sheet $(BUILD)/demo/flicks-sheet.png --plot $(BUILD)/demo/flicks.svg --overlay all

bench-replay: $(BUILD)/bin/qrotsim ## time qrotsim --log on an hour of input, and fit on a minute
	$(PYTHON) -B bench/replay/hour.py $<

$(BUILD)/obj/bench/replay/%.o: INCLUDES = -Ilib/include -Itools
$(BUILD)/bench/plain_frames: $(BUILD)/obj/bench/replay/plain_frames.o $(BUILD)/obj/tools/qrotsim.a $(COMMON_A) $(GL_A) \
		$(LIB_A)
	$(call say,LINK) $(LINK) $^ $(GL_LIBS) $(TOOL_LIBS) $(LDLIBS) -o $@

bench-frames: $(BUILD)/bin/qrotsim $(BUILD)/bench/plain_frames ## time qrotsim's frames against libpng's defaults
	$(PYTHON) -B bench/replay/frames.py $^ testdata/traces/flicks.csv
