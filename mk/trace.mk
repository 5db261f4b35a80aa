.PHONY: test-browser

test-browser: $(BUILD)/bin/qrotsim ## record drags with record.html in headless Chromium, and replay them
	QSKIN_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -B tests/browser/record_page.py -v
