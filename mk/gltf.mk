.PHONY: hero

hero: ## write testdata/gltf and testdata/bvh again from their generators
	$(PYTHON) -B scripts/creature/hero.py testdata/gltf
	$(PYTHON) -B scripts/creature/capture.py testdata/bvh
