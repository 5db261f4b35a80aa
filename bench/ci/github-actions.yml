# Copy to .github/workflows/skinning.yml. Push the image from the Dockerfile to your registry, and put in its name and
# your model. After the first run, commit its run.json as perf/baseline.json.
name: Skinning speed
on: [push, pull_request]

jobs:
  skinning:
    runs-on: [self-hosted, gpu]
    container:
      image: registry.example.com/qskinbench
      options: --gpus all
    steps:
      - uses: actions/checkout@v4
      - run: qskinbench devices --require-hardware
      - run: qskinbench-gate perf/baseline.json results art/hero.glb --require-hardware
      - if: always()
        run: cat results/*.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: skinning
          path: results
