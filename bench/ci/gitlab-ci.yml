# Include in .gitlab-ci.yml. The runner needs gpus = "all" in its [runners.docker] section. Push the image from the
# Dockerfile to your registry, and put in your model. After the first run, commit its run.json as perf/baseline.json.
skinning:
  tags: [gpu]
  image: $CI_REGISTRY_IMAGE/qskinbench
  script:
    - qskinbench devices --require-hardware
    - qskinbench-gate perf/baseline.json results art/hero.glb --require-hardware
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/*.xml
