name: Site

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "7 * * * *" # Every hour, so that pages appear on their release dates.
  workflow_dispatch:
    inputs:
      old-dates:
        description: Publish solutions whose dates are from an earlier term
        type: boolean

permissions: {}

# One run at a time, so that each begins with the record of the one before.
concurrency:
  group: site-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      task: ${{ steps.plan.outputs.task }}
      commit: ${{ steps.plan.outputs.commit }}
      publish: ${{ steps.plan.outputs.publish }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          sparse-checkout: code/coursesite/starter/dot-github
      - uses: actions/cache/restore@v5
        with:
          path: .course/deployment
          key: deployment-latest
          restore-keys: deployment-
      - id: plan
        run: python3 code/coursesite/starter/dot-github/plan.py
      - if: steps.plan.outputs.task
        uses: actions/cache/save@v5
        with:
          path: .course/deployment
          key: deployment-planned-${{ github.run_id }}-${{ github.run_attempt }}

  test:
    needs: plan
    if: needs.plan.outputs.task == 'check'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.13" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    # These two have never run, so they report without holding up the site.
    continue-on-error: ${{ matrix.os != 'ubuntu-latest' }}
    timeout-minutes: 75
    permissions:
      contents: read
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py test
      - run: python run.py test --slow

  shinylive:
    needs: plan
    if: needs.plan.outputs.task == 'check'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python run.py test -m shinylive
      - run: python run.py check --runtime shinylive

  build:
    needs: [plan, test, shinylive]
    # A timed release skips the tests, since its commit has passed them.
    if: >-
      !cancelled() && (needs.plan.outputs.task == 'build' ||
      (needs.test.result == 'success' && needs.shinylive.result == 'success'))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      pages: read
    outputs:
      changed: ${{ steps.build.outputs.changed }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          ref: ${{ needs.plan.outputs.commit }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/cache@v5
        with:
          path: |
            .course/cache
            ~/.cache/coursesite
            ~/.cache/uv
          key: course-${{ needs.plan.outputs.commit }}
          restore-keys: course-
      - uses: actions/cache/restore@v5
        with:
          path: .course/deployment
          key: deployment-latest
          restore-keys: deployment-
      - id: pages
        if: needs.plan.outputs.publish
        uses: actions/configure-pages@v6
      - id: build
        run: python run.py workflow "$TASK" "$COMMIT" ${{ inputs.old-dates && '--old-dates' || '' }}
        env:
          TASK: ${{ needs.plan.outputs.task }}
          COMMIT: ${{ needs.plan.outputs.commit }}
          COURSE_URL: ${{ steps.pages.outputs.base_url }}
      - if: needs.plan.outputs.publish
        uses: actions/cache/save@v5
        with:
          path: .course/deployment
          key: built-${{ github.run_id }}-${{ github.run_attempt }}
      - if: needs.plan.outputs.publish && steps.build.outputs.changed == 'true'
        uses: actions/upload-pages-artifact@v5
        with:
          path: .course/pages

  deploy:
    needs: [plan, build]
    if: >-
      !cancelled() && needs.plan.outputs.publish && needs.build.result == 'success' &&
      needs.build.outputs.changed == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # The build's record counts only once its site is on line.
  record:
    needs: [plan, build, deploy]
    if: >-
      always() && needs.plan.outputs.publish && needs.build.result == 'success' &&
      (needs.deploy.result == 'success' || needs.build.outputs.changed == 'false')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: .course/deployment
          key: built-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: built-${{ github.run_id }}-
          fail-on-cache-miss: true
      - uses: actions/cache/save@v5
        with:
          path: .course/deployment
          key: deployment-done-${{ github.run_id }}-${{ github.run_attempt }}
