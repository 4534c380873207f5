name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    container:
      image: debian:13
      options: --init --shm-size 1g
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/crosstalk
          key: debian-13-${{ github.sha }}
          restore-keys: debian-13-
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check the files
        run: |
          docker stack config -c docker-compose.yml >/dev/null
          kubectl kustomize kubernetes/minikube >/dev/null
      - name: Build the image
        run: |
          docker compose build
          bytes=$(docker image inspect --format '{{.Size}}' crosstalk:latest)
          echo "$bytes bytes"
          test "$bytes" -lt 200000000
      - run: docker/smoke-test
