# Publishes the workbench on GitHub Pages. Turn it on under Settings > Pages > Source > GitHub Actions.
# For a site that opens on a game of yours, set the repository variable SITE_GAME to that file's path.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: sudo apt-get update && sudo apt-get install -y lld
      - run: pip install -c constraints.txt .
      - run: tiltyard site public ${SITE_GAME:+"$SITE_GAME"}
        env:
          SITE_GAME: ${{ vars.SITE_GAME }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
