# Runs on real Windows, with the runner's MSVC and NVIDIA's wheels. No GPU is needed.
name: windows

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  windows:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      NVSHIM_GPUS: "8.9"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Unit tests and goldens
        run: go test -tags urfave_cli_no_docs ./...

      - name: Install nvshim and a toolkit
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          go build -tags urfave_cli_no_docs -o bin/nvshim.exe ./cmd/nvshim
          "$PWD\bin" >> $env:GITHUB_PATH
          python -m pip install ninja 'nvidia-cuda-nvcc==13.2.*' 'nvidia-cuda-runtime==13.2.*' 'nvidia-cuda-crt==13.2.*' 'nvidia-nvvm==13.2.*' 'nvidia-cuda-cccl==13.2.*'
          $site = python -c "import sysconfig; print(sysconfig.get_path('purelib'))"
          "CUDA_PATH=$site\nvidia\cu13" >> $env:GITHUB_ENV
          $studio = & "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe" -latest -products * -property installationPath
          "X86_PROMPT=$studio\VC\Auxiliary\Build\vcvars32.bat" >> $env:GITHUB_ENV

      - name: Build with no cl on PATH
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          nvshim toolchains list
          nvshim run -- nvcc -std=c++17 testdata\windows\kernel.cu testdata\windows\main.cpp -o plain.exe
          .\plain.exe

      - name: Build in the x86 prompt, where nvcc alone fails
        shell: cmd
        run: |
          call "%X86_PROMPT%" || exit /b 1
          "%CUDA_PATH%\bin\nvcc.exe" --use-local-env -std=c++17 -D_USE_MATH_DEFINES -Xcompiler /Zc:preprocessor --ptx testdata\windows\kernel.cu >nul 2>&1 && exit /b 1
          nvshim run -- nvcc -std=c++17 --gpu-architecture=sm_89 --ptx "-I%CUDA_PATH%\include" testdata\windows\kernel.cu || exit /b 1
          nvshim env --shell cmd >set-up.cmd || exit /b 1
          call set-up.cmd
          cmake -G Ninja -S testdata\windows -B build || exit /b 1
          cmake --build build || exit /b 1
          build\app.exe

      - name: Build after nvshim env in PowerShell, twice over
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          nvshim env | Out-String | Invoke-Expression
          $before = $env:PATH
          "$(nvshim env | Out-String) " | Invoke-Expression
          if ($env:PATH -ne $before) { throw 'PATH has changed' }
          nvcc -std=c++17 -c testdata\windows\kernel.cu

      - name: Build in Git Bash
        shell: bash
        run: |
          eval "$(nvshim env --shell sh)"
          nvcc -std=c++17 testdata/windows/kernel.cu testdata/windows/main.cpp -o bash.exe
          ./bash.exe
