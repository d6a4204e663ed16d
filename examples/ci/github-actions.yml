# For .github/workflows/ of a project that has lockstep as the submodule third_party/lockstep.
name: kernels
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
        with: { submodules: true }

      - id: lockstep
        run: echo "commit=$(git -C third_party/lockstep rev-parse HEAD)" >> "$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache@v4
        with:
          path: third_party/lockstep/build/*.deb
          key: lockstep-${{ steps.lockstep.outputs.commit }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: third_party/lockstep/dev package
      - run: apt-get install -y ./third_party/lockstep/build/lockstep_*.deb

      - run: third_party/lockstep/examples/ci/check-kernels tests/*.cu
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: findings, path: reports }
