.PHONY: angler

angler: ## write testdata/spine/angler.* again from its generator
	$(PYTHON) -B scripts/angler/generate.py testdata/spine
