# From the top of the checkout: docker build -f deploy/Dockerfile --build-arg VERSION=v1.0.0 -t sluice .
FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY cmd cmd
COPY internal internal
COPY pkg pkg
COPY services services
ARG TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X github.com/sluice/sluice/internal/cli.release=$VERSION" -o /sluice ./cmd/sluice

FROM debian:bookworm-slim
# The font gives PDF exports their Chinese characters.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 -m 0750 /data /spool
COPY --from=build /sluice /usr/local/bin/sluice
USER 65532:65532
ENV SLUICE_LISTEN=:8080 SLUICE_DATA_DIR=/data
EXPOSE 8080
ENTRYPOINT ["sluice"]
CMD ["serve"]
