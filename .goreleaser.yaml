version: 2
project_name: patchbay

builds:
  - main: ./cmd/patchbay
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s, -w] # the version is the one that Go stamps from the tag
    mod_timestamp: "{{ .CommitTimestamp }}"

before:
  hooks:
    - sh -c 'mkdir -p .completions && for shell in bash zsh fish; do go run ./cmd/patchbay completion $shell >.completions/$shell; done'

archives:
  - files: [LICENSE, README.md, README.zh-CN.md, CHANGELOG.md, CONTRIBUTING.md, SECURITY.md, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    description: Connects AI models to tools over the Model Context Protocol
    maintainer: The Patchbay maintainers
    license: Apache-2.0
    section: devel
    contents:
      - { src: LICENSE, dst: /usr/share/doc/patchbay/copyright }
      - { src: .completions/bash, dst: /usr/share/bash-completion/completions/patchbay }
      - { src: .completions/zsh, dst: /usr/share/zsh/vendor-completions/_patchbay }
      - { src: .completions/fish, dst: /usr/share/fish/vendor_completions.d/patchbay.fish }

changelog:
  disable: true # CHANGELOG.md has it
