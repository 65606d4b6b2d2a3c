# From the top of the repository: docker build -f docs/examples/Dockerfile -t mirror .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM debian:trixie-slim
# Add the compilers and test tools that your tasks need.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 agent
COPY --from=build /src/bin/mirror /usr/local/bin/mirror
USER 10001
WORKDIR /home/agent
ENTRYPOINT ["mirror"]
