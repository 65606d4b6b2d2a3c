# Run through "make dist", which sets the variables.
version: 2
project_name: mirror

builds:
  - main: ./cmd/mirror
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["{{ .Env.DIST_LDFLAGS }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

snapshot:
  version_template: "{{ .Env.DIST_VERSION }}"

archives:
  # "mirror update" finds its archive by this name in checksums.txt.
  - name_template: "mirror_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - docs
      - src: bin/share
        dst: share

nfpms:
  - formats: [deb]
    file_name_template: "mirror_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    description: A coding agent for the terminal
    maintainer: "{{ .Env.MAINTAINER }}"
    section: devel
    dependencies: [ca-certificates]
    recommends: [git]
    contents:
      - { src: bin/share, dst: /usr/share, type: tree }
      - { src: README.md, dst: /usr/share/doc/mirror/README.md }
      - { src: docs, dst: /usr/share/doc/mirror/docs, type: tree }

checksum:
  name_template: checksums.txt

changelog:
  disable: true
