name: Installers

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", ".github/workflows/installers.yml"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        # The Linux package runs on systems at least as new as the one that built it.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Build and test on Linux
        if: runner.os == 'Linux'
        run: |
          packaging/check dist
          sudo packaging/check-clean-root dist/*.deb

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress --yes

      - name: Build
        if: runner.os != 'Linux'
        run: python packaging/build.py
        env:
          # Away from its usual place, so that the tests can use only the Stan that the installer carries.
          IRTDESK_STAN_HOME: ${{ runner.temp }}/stan

      - name: Install on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: Start-Process (Get-Item dist/*-setup.exe).FullName -ArgumentList /S -Wait

      - name: Test on Windows
        if: runner.os == 'Windows'
        run: |
          folder="$(cygpath "$LOCALAPPDATA")/Programs/IRT Desk"
          packaging/exercise "$folder/irtdesk.exe" "$RUNNER_TEMP/results"
          "$folder/IRT Desk.exe" self-test --out "$RUNNER_TEMP/results/without a console"

      - name: Uninstall on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\IRT Desk"
          Start-Process "$folder\Uninstall.exe" -ArgumentList /S -Wait
          if (Test-Path $folder) { throw "The uninstaller left $folder" }

      - name: Install and test on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/disk"
          ditto "$RUNNER_TEMP/disk/IRT Desk.app" "/Applications/IRT Desk.app"
          hdiutil detach "$RUNNER_TEMP/disk"
          codesign --verify --deep --strict "/Applications/IRT Desk.app"
          packaging/exercise "/Applications/IRT Desk.app/Contents/MacOS/irtdesk" "$RUNNER_TEMP/results"

      - uses: actions/upload-artifact@v4
        with:
          name: irtdesk-${{ runner.os }}
          path: dist/

      - uses: actions/upload-artifact@v4
        if: always() && runner.os != 'Linux'
        with:
          name: self-test-${{ runner.os }}
          path: ${{ runner.temp }}/results/
