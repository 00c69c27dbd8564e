# Reruns the gates of every item that a pull request built. Make it a required check.
name: isdlc verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    if: startsWith(github.head_ref, 'feature/REQ-') || startsWith(github.head_ref, 'bugfix/BUG-')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }} # the tested tree, not a trial merge
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install isdlc
        env:
          SOURCE: ${{ vars.ISDLC_SOURCE }}
        run: pipx install "${SOURCE:?Set the repository variable ISDLC_SOURCE to the git+https URL of isdlc}"
      # Add here whatever your tests need in order to run, such as `pip install -e '.[test]'` or `npm ci`.
      - name: Verify
        env:
          BASE: ${{ github.base_ref }}
        run: isdlc verify --base "origin/$BASE"
