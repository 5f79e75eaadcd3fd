# A nightly campaign on new seeds. Copy it to .github/workflows/.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SEEDS_PER_NIGHT: 4000000

jobs:
  # All shards and the merge must be one build.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go run ./cmd/simrun build raft pbft etcd -o simrun
      - uses: actions/upload-artifact@v4
        with:
          name: simrun
          path: simrun
          overwrite: true

  fuzz:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        target: [raft, pbft, etcd]
        shard: [0/4, 1/4, 2/4, 3/4]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: simrun
      - name: Run the shard
        env:
          TARGET: ${{ matrix.target }}
          SHARD: ${{ matrix.shard }}
        # A shard that is done succeeds, whatever it found. The verdict is the merge's.
        run: |
          chmod +x simrun
          first=$((GITHUB_RUN_NUMBER * SEEDS_PER_NIGHT))
          status=0
          ./simrun fuzz "$TARGET" --seeds "$first..$((first + SEEDS_PER_NIGHT - 1))" --shard "$SHARD" \
            --for 100m --no-shrink --out campaign || status=$?
          case $status in 0 | 1 | 3) ;; *) exit $status ;; esac
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.target }}-${{ strategy.job-index }}
          path: campaign
          overwrite: true

  merge:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [raft, pbft, etcd]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: simrun
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ matrix.target }}-*
          path: campaign
          merge-multiple: true
      - name: Merge the shards
        run: |
          chmod +x simrun
          ./simrun merge campaign --out failures
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: failures-${{ matrix.target }}
          path: failures
          if-no-files-found: ignore
          overwrite: true
