.PHONY: creature

creature: ## write testdata/creature again from its generator
	$(PYTHON) -B scripts/creature/generate.py testdata/creature
