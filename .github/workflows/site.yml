name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: prefix-dev/setup-pixi@v0.11.3
        with:
          pixi-version: v0.69.0
          run-install: false
      - run: bash .ci/run

  # In the repository's settings, set the source of Pages to GitHub Actions.
  deploy:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: prefix-dev/setup-pixi@v0.11.3
        with:
          pixi-version: v0.69.0
          run-install: false
      # Without the authors' files, the appendix shows simulated data and says so.
      - name: Fetch the ISL authors' data
        run: ./run book-data
        continue-on-error: true
      - id: address
        uses: actions/configure-pages@v6
      - run: ./run site
        env:
          STATLEARN_SITE_URL: ${{ steps.address.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site
      - id: pages
        uses: actions/deploy-pages@v5
