.PHONY: hero

hero: ## write testdata/gltf again from its generator
	$(PYTHON) -B scripts/creature/hero.py testdata/gltf
