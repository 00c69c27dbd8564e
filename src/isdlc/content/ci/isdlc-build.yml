# Builds each ready item on a runner of its own, and opens a pull request for it.
# An item is claimed first by an atomic push, so overlapping runs never build one twice.
# If a runner dies holding a claim, free it with `isdlc claim --release ITEM`.
name: isdlc build

on: workflow_dispatch

permissions:
  contents: read

env:
  SOURCE: ${{ vars.ISDLC_SOURCE }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      items: ${{ steps.ready.outputs.items }}
    steps:
      - uses: actions/checkout@v4
      - name: Install isdlc
        run: pipx install "${SOURCE:?Set the repository variable ISDLC_SOURCE to the git+https URL of isdlc}"
      - id: ready
        run: |
          items=$(isdlc list --ready --json | jq -c '[.items[] | .slug // .number // .title][:256]')
          echo "items=$items" >> "$GITHUB_OUTPUT"

  build:
    needs: plan
    if: needs.plan.outputs.items != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write
      pull-requests: write
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        item: ${{ fromJSON(needs.plan.outputs.items) }}
    env:
      ITEM: ${{ matrix.item }}
      AGENT: claude
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install isdlc and the agent
        run: pipx install "$SOURCE" && npm install --global @anthropic-ai/claude-code
      # Add here whatever your tests need in order to run, such as `pip install -e '.[test]'` or `npm ci`.
      - id: claim
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          if answer=$(isdlc claim --json -- "$ITEM"); then
            echo "won=true" >> "$GITHUB_OUTPUT"
          else
            echo "$answer"
            echo "$answer" | grep -q ERR-CLAIM-001
          fi
      - id: work
        if: steps.claim.outputs.won
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: isdlc build --agent "$AGENT" --yes -- "$ITEM"
      - id: propose
        if: steps.claim.outputs.won
        env:
          GH_TOKEN: ${{ github.token }}
        run: isdlc pr -- "$ITEM"
      - id: release
        if: (failure() || cancelled()) && steps.claim.outputs.won
        run: isdlc claim --release -- "$ITEM"
