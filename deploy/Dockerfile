# From the repository's root: docker build -f deploy/Dockerfile -t patchbay .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /patchbay ./cmd/patchbay

# Debian, so that an image built on this one can add what its servers need: Node, Python, Chromium.
FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/patchbay --create-home patchbay
COPY --from=build /patchbay /usr/local/bin/patchbay
USER 10001
ENV PATCHBAY_HOME=/var/lib/patchbay/state PATCHBAY_CONFIG=/etc/patchbay/config.toml
VOLUME /var/lib/patchbay
EXPOSE 8931
# tini reaps the processes that child servers leave behind.
ENTRYPOINT ["tini", "--", "patchbay"]
CMD ["serve", "--http", "0.0.0.0:8931", "--json"]
