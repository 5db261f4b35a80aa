# Tells actionlint of the runner's own label. Copy to .github/actionlint.yaml.
self-hosted-runner:
  labels: [gpu]
